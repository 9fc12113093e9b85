! For compilers that tell an assumed-size array from an empty section, as gfortran does not.
program test_assumed_size
  use checks
  use sheaf
  implicit none
  real :: x(9) = 1
  call check(sheaf_sum(x(7:5)) == 0, 'an empty section')
  call with_no_end(x)
  print *, 'ok'

contains

  subroutine with_no_end(y)
    real, intent(in) :: y(*)
    integer :: stat
    call check(sheaf_sum(y, stat=stat) == 0, 'no result')
    call check(stat == sheaf_err_argument .and. index(sheaf_error_message(), 'assumed-size') > 0, 'refused')
  end subroutine
end program
