! Dot products, and exact totals of values that the caller's loop computes. See sheaf/solver.h.
module sheaf_solver
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use sheaf_handles
  implicit none
  private
  public :: sheaf_total, sheaf_dot, sheaf_sum, sheaf_add, sheaf_merge, sheaf_reset, sheaf_value, columns_of

  integer, parameter :: most_waiting = 256

  type, bind(c) :: sheaf_total
    integer(c_size_t) :: waiting = 0
    real(c_double) :: values(most_waiting) = 0
    integer(c_int64_t) :: words(88) = 0
  end type

  interface sheaf_dot
    procedure :: dot_real32, dot_real64, complex_dot_real32, complex_dot_real64, dots_real64
  end interface

  interface sheaf_sum
    procedure :: complex_sum_real32, complex_sum_real64
  end interface

  interface sheaf_add
    procedure :: add_to_total, add_total
  end interface

  interface sheaf_merge
    procedure :: merge_totals
  end interface

  interface sheaf_reset
    procedure :: reset_total
  end interface

  interface
    integer(c_int) function sheaf_dot_f32(x, y, n, dot) bind(c)
      import
      real(c_float), intent(in) :: x(*), y(*)
      integer(c_size_t), value :: n
      real(c_double), intent(inout) :: dot
    end function

    integer(c_int) function sheaf_complex_dotc_f32(x, y, n, dot) bind(c)
      import
      complex(c_float_complex), intent(in) :: x(*), y(*)
      integer(c_size_t), value :: n
      complex(c_double_complex), intent(inout) :: dot
    end function

    integer(c_int) function sheaf_complex_sum_f32(x, n, total) bind(c)
      import
      complex(c_float_complex), intent(in) :: x(*)
      integer(c_size_t), value :: n
      complex(c_double_complex), intent(inout) :: total
    end function

    integer(c_int) function sheaf_dot_f64(x, y, n, dot) bind(c)
      import
      real(c_double), intent(in) :: x(*), y(*)
      integer(c_size_t), value :: n
      real(c_double), intent(inout) :: dot
    end function

    integer(c_int) function sheaf_complex_dotc_f64(x, y, n, dot) bind(c)
      import
      complex(c_double_complex), intent(in) :: x(*), y(*)
      integer(c_size_t), value :: n
      complex(c_double_complex), intent(inout) :: dot
    end function

    integer(c_int) function sheaf_complex_sum_f64(x, n, total) bind(c)
      import
      complex(c_double_complex), intent(in) :: x(*)
      integer(c_size_t), value :: n
      complex(c_double_complex), intent(inout) :: total
    end function

    integer(c_int) function sheaf_dots_f64(x, ys, count, n, dots) bind(c)
      import
      real(c_double), intent(in) :: x(*)
      type(c_ptr), intent(in) :: ys(*)
      integer(c_size_t), value :: count, n
      real(c_double), intent(inout) :: dots(*)
    end function

    subroutine sheaf_total_flush(total) bind(c)
      import
      type(sheaf_total), intent(inout) :: total
    end subroutine

    subroutine sheaf_total_merge(total, other) bind(c)
      import
      type(sheaf_total), intent(inout) :: total
      type(sheaf_total), intent(in) :: other
    end subroutine

    real(c_double) function sheaf_value(total) bind(c, name='sheaf_total_value')
      import
      type(sheaf_total), intent(in) :: total
    end function

    integer(c_int) function sheaf_acc_add_total(acc, total) bind(c)
      import
      type(c_ptr), value :: acc
      type(sheaf_total), intent(in) :: total
    end function
  end interface

contains

  integer(c_int) function check_lengths(n, other) result(status)
    integer(c_size_t), intent(in) :: n, other
    status = sheaf_ok
    if (n /= other) status = refusal('the vectors differ in length')
  end function

  ! The address of each column. They stay valid only while the matrix has the target attribute.
  function columns_of(matrix) result(columns)
    real(real64), contiguous, target, intent(in) :: matrix(:, :)
    type(c_ptr) :: columns(size(matrix, 2))
    integer :: j
    columns = c_null_ptr
    do j = 1, merge(size(matrix, 2), 0, size(matrix, 1) > 0)
      columns(j) = c_loc(matrix(1, j))
    end do
  end function

  function dot_real32(x, y, stat) result(dot)
    real(real32), contiguous, intent(in) :: x(:), y(:)
    integer, intent(out), optional :: stat
    real(real64) :: dot
    integer(c_int) :: status
    dot = 0
    status = check_lengths(size(x, kind=c_size_t), size(y, kind=c_size_t))
    if (status == sheaf_ok) status = sheaf_dot_f32(x, y, size(x, kind=c_size_t), dot)
    call report(status, stat)
  end function

  function complex_dot_real32(x, y, stat) result(dot)
    complex(real32), contiguous, intent(in) :: x(:), y(:)
    integer, intent(out), optional :: stat
    complex(real64) :: dot
    integer(c_int) :: status
    dot = 0
    status = check_lengths(size(x, kind=c_size_t), size(y, kind=c_size_t))
    if (status == sheaf_ok) status = sheaf_complex_dotc_f32(x, y, size(x, kind=c_size_t), dot)
    call report(status, stat)
  end function

  function complex_sum_real32(values, stat) result(total)
    complex(real32), contiguous, intent(in) :: values(:)
    integer, intent(out), optional :: stat
    complex(real64) :: total
    total = 0
    call report(sheaf_complex_sum_f32(values, size(values, kind=c_size_t), total), stat)
  end function

  function dot_real64(x, y, stat) result(dot)
    real(real64), contiguous, intent(in) :: x(:), y(:)
    integer, intent(out), optional :: stat
    real(real64) :: dot
    integer(c_int) :: status
    dot = 0
    status = check_lengths(size(x, kind=c_size_t), size(y, kind=c_size_t))
    if (status == sheaf_ok) status = sheaf_dot_f64(x, y, size(x, kind=c_size_t), dot)
    call report(status, stat)
  end function

  function complex_dot_real64(x, y, stat) result(dot)
    complex(real64), contiguous, intent(in) :: x(:), y(:)
    integer, intent(out), optional :: stat
    complex(real64) :: dot
    integer(c_int) :: status
    dot = 0
    status = check_lengths(size(x, kind=c_size_t), size(y, kind=c_size_t))
    if (status == sheaf_ok) status = sheaf_complex_dotc_f64(x, y, size(x, kind=c_size_t), dot)
    call report(status, stat)
  end function

  function complex_sum_real64(values, stat) result(total)
    complex(real64), contiguous, intent(in) :: values(:)
    integer, intent(out), optional :: stat
    complex(real64) :: total
    total = 0
    call report(sheaf_complex_sum_f64(values, size(values, kind=c_size_t), total), stat)
  end function

  ! The dot product of x with each column of y.
  function dots_real64(x, y, stat) result(dots)
    real(real64), contiguous, intent(in) :: x(:)
    real(real64), contiguous, target, intent(in) :: y(:, :)
    integer, intent(out), optional :: stat
    real(real64) :: dots(size(y, 2))
    integer(c_int) :: status
    dots = 0
    status = check_lengths(size(x, kind=c_size_t), size(y, 1, kind=c_size_t))
    if (status == sheaf_ok) status = sheaf_dots_f64(x, columns_of(y), size(dots, kind=c_size_t), &
                                                    size(x, kind=c_size_t), dots)
    call report(status, stat)
  end function

  subroutine add_to_total(total, value)
    type(sheaf_total), intent(inout) :: total
    real(real64), intent(in) :: value
    total%waiting = total%waiting + 1
    total%values(total%waiting) = value
    if (total%waiting == most_waiting) call sheaf_total_flush(total)
  end subroutine

  subroutine add_total(acc, total, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    type(sheaf_total), intent(in) :: total
    integer, intent(out), optional :: stat
    call report(sheaf_acc_add_total(acc%handle, total), stat)
  end subroutine

  subroutine merge_totals(total, other)
    type(sheaf_total), intent(inout) :: total
    type(sheaf_total), intent(in) :: other
    call sheaf_total_merge(total, other)
  end subroutine

  elemental subroutine reset_total(total)
    type(sheaf_total), intent(inout) :: total
    total%waiting = 0
    total%words = 0
  end subroutine
end module
