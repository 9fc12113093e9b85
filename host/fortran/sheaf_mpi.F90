! The module `sheaf_mpi`: all of `sheaf`, and collectives for integer and mpi_f08 communicators.

module sheaf_mpi_c
  use sheaf_handles
  implicit none

  ! A nonblocking allreduce. Its accumulators must outlive it.
  type :: sheaf_plan
    type(c_ptr) :: handle = c_null_ptr
  end type

  interface sheaf_free
    procedure :: free_plan
  end interface

  interface
    integer(c_int) function sheaf_fortran_reduce_into(accs, totals, count, comm) bind(c)
      import
      type(c_ptr), intent(in) :: accs(*)
      type(c_ptr), intent(in), optional :: totals(*)
      integer(c_size_t), value :: count
      integer(c_int), value :: comm
    end function

    integer(c_int) function sheaf_fortran_reduce_grid(grid, root, comm) bind(c)
      import
      type(c_ptr), value :: grid
      integer(c_int), intent(in), optional :: root
      integer(c_int), value :: comm
    end function

    integer(c_int) function sheaf_fortran_plan(accs, count, comm, plan) bind(c)
      import
      type(c_ptr), intent(in) :: accs(*)
      integer(c_size_t), value :: count
      integer(c_int), value :: comm
      type(c_ptr), intent(inout) :: plan
    end function

    subroutine sheaf_mpi_plan_free(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine

    integer(c_int) function sheaf_mpi_start(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function sheaf_mpi_wait(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function sheaf_mpi_test(plan, done) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), intent(inout) :: done
    end function

    integer(c_int) function sheaf_fortran_global_sum(x, n, is_norm, total, comm) bind(c)
      import
      real(c_double), intent(in) :: x(*)
      integer(c_size_t), value :: n
      integer(c_int), value :: is_norm, comm
      real(c_double), intent(inout) :: total
    end function

    integer(c_int) function sheaf_fortran_global_dots(x, n, ys, count, y_length, dots, comm) bind(c)
      import
      real(c_double), intent(in) :: x(*)
      integer(c_size_t), value :: n, count, y_length
      type(c_ptr), intent(in) :: ys(*)
      real(c_double), intent(inout) :: dots(*)
      integer(c_int), value :: comm
    end function

    integer(c_int) function sheaf_fortran_reduce(accs, count, root, comm) bind(c)
      import
      type(c_ptr), intent(in) :: accs(*)
      integer(c_size_t), value :: count
      integer(c_int), intent(in), optional :: root
      integer(c_int), value :: comm
    end function

    integer(c_int) function sheaf_fortran_merge_tables(table, shuffles, comm) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int), value :: shuffles, comm
    end function

    integer(c_int) function sheaf_fortran_global_quantiles(values, mask, weights, flags, &
                                                           probabilities, count, quantiles, comm) bind(c)
      import
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: flags
      real(c_double), intent(in) :: probabilities(*)
      integer(c_size_t), value :: count
      type(*), intent(inout) :: quantiles(:)
      integer(c_int), value :: comm
    end function
  end interface

contains

  subroutine free_plan(plan)
    type(sheaf_plan), intent(inout) :: plan
    call sheaf_mpi_plan_free(plan%handle)
    plan%handle = c_null_ptr
  end subroutine

  subroutine sheaf_start(plan, stat)
    type(sheaf_plan), intent(inout) :: plan
    integer, intent(out), optional :: stat
    call report(sheaf_mpi_start(plan%handle), stat)
  end subroutine

  subroutine sheaf_wait(plan, stat)
    type(sheaf_plan), intent(inout) :: plan
    integer, intent(out), optional :: stat
    call report(sheaf_mpi_wait(plan%handle), stat)
  end subroutine

  subroutine sheaf_test(plan, done, stat)
    type(sheaf_plan), intent(inout) :: plan
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    integer(c_int) :: is_done
    is_done = 0
    call report(sheaf_mpi_test(plan%handle, is_done), stat)
    done = is_done /= 0
  end subroutine
end module

module sheaf_for_integer_comms
#define COMMUNICATOR integer
#define HANDLE comm
#include "collective.inc"
end module

module sheaf_for_f08_comms
  use mpi_f08, only: MPI_Comm
#define COMMUNICATOR type(MPI_Comm)
#define HANDLE comm%MPI_VAL
#include "collective.inc"
end module

module sheaf_mpi
  use sheaf
  use sheaf_mpi_c, only: sheaf_plan, sheaf_free, sheaf_start, sheaf_wait, sheaf_test
  use sheaf_for_integer_comms
  use sheaf_for_f08_comms
  implicit none
end module
