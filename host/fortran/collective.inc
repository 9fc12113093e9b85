! The collectives for one kind of communicator. The file that includes this defines COMMUNICATOR,
! and HANDLE as the integer within `comm`.
  use, intrinsic :: iso_fortran_env, only: real64
  use sheaf_grids, only: sheaf_grid
  use sheaf_solver, only: columns_of
  use sheaf_mpi_c
  implicit none
  private
  public :: sheaf_allreduce, sheaf_reduce, sheaf_shuffle, sheaf_global_quantiles, sheaf_create, &
            sheaf_global_sum, sheaf_global_norm2, sheaf_global_dot

  interface sheaf_allreduce
    procedure :: allreduce_one, allreduce_many, allreduce_table, allreduce_grid, &
                 allreduce_one_into, allreduce_many_into
  end interface
  interface sheaf_reduce
    procedure :: reduce_one, reduce_many, reduce_grid
  end interface
  interface sheaf_create
    procedure :: create_plan
  end interface
  interface sheaf_global_sum
    procedure :: global_sum
  end interface
  interface sheaf_global_norm2
    procedure :: global_norm2
  end interface
  interface sheaf_global_dot
    procedure :: global_dot, global_dots
  end interface
  interface sheaf_shuffle
    procedure :: shuffle
  end interface
  interface sheaf_global_quantiles
    procedure :: global_quantiles
  end interface

contains

  subroutine allreduce_one(acc, comm, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_reduce([acc%handle], 1_c_size_t, comm=HANDLE), stat)
  end subroutine

  subroutine allreduce_many(accs, comm, stat)
    type(sheaf_accumulator), intent(inout) :: accs(:)
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_reduce([accs%handle], size(accs, kind=c_size_t), comm=HANDLE), stat)
  end subroutine

  subroutine reduce_one(acc, root, comm, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    integer, intent(in) :: root
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_reduce([acc%handle], 1_c_size_t, root, comm=HANDLE), stat)
  end subroutine

  subroutine reduce_many(accs, root, comm, stat)
    type(sheaf_accumulator), intent(inout) :: accs(:)
    integer, intent(in) :: root
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_reduce([accs%handle], size(accs, kind=c_size_t), root, comm=HANDLE), stat)
  end subroutine

  subroutine allreduce_one_into(acc, total, comm, stat)
    type(sheaf_accumulator), intent(in) :: acc
    type(sheaf_accumulator), intent(inout) :: total
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_reduce_into([acc%handle], [total%handle], 1_c_size_t, HANDLE), stat)
  end subroutine

  ! A rank with too few or too many totals passes none to C, so that every rank gets an error.
  subroutine allreduce_many_into(accs, totals, comm, stat)
    type(sheaf_accumulator), intent(in) :: accs(:)
    type(sheaf_accumulator), intent(inout) :: totals(:)
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    type(c_ptr), allocatable :: handles(:)
    if (size(totals) == size(accs)) allocate (handles, source=[totals%handle])
    call report(sheaf_fortran_reduce_into([accs%handle], handles, size(accs, kind=c_size_t), HANDLE), stat)
  end subroutine

  subroutine allreduce_grid(grid, comm, stat)
    type(sheaf_grid), intent(inout) :: grid
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_reduce_grid(grid%handle, comm=HANDLE), stat)
  end subroutine

  subroutine reduce_grid(grid, root, comm, stat)
    type(sheaf_grid), intent(inout) :: grid
    integer, intent(in) :: root
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_reduce_grid(grid%handle, root, HANDLE), stat)
  end subroutine

  subroutine create_plan(plan, accs, comm, stat)
    type(sheaf_plan), intent(out) :: plan
    type(sheaf_accumulator), intent(in) :: accs(:)
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_plan([accs%handle], size(accs, kind=c_size_t), HANDLE, plan%handle), stat)
  end subroutine

  real(real64) function global_sum(x, comm, stat) result(total)
    real(real64), contiguous, intent(in) :: x(:)
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    total = 0
    call report(sheaf_fortran_global_sum(x, size(x, kind=c_size_t), 0, total, HANDLE), stat)
  end function

  real(real64) function global_norm2(x, comm, stat) result(total)
    real(real64), contiguous, intent(in) :: x(:)
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    total = 0
    call report(sheaf_fortran_global_sum(x, size(x, kind=c_size_t), 1, total, HANDLE), stat)
  end function

  real(real64) function global_dot(x, y, comm, stat) result(dot)
    real(real64), contiguous, intent(in) :: x(:)
    real(real64), contiguous, target, intent(in) :: y(:)
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    real(real64), contiguous, pointer :: column(:, :)
    real(real64) :: dots(1)
    column(1:size(y, kind=c_size_t), 1:1) => y
    dots = global_dots(x, column, comm, stat)
    dot = dots(1)
  end function

  function global_dots(x, y, comm, stat) result(dots)
    real(real64), contiguous, intent(in) :: x(:)
    real(real64), contiguous, target, intent(in) :: y(:, :)
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    real(real64) :: dots(size(y, 2))
    dots = 0
    call report(sheaf_fortran_global_dots(x, size(x, kind=c_size_t), columns_of(y), &
                  size(dots, kind=c_size_t), size(y, 1, kind=c_size_t), dots, HANDLE), stat)
  end function

  subroutine allreduce_table(table, comm, stat)
    type(sheaf_table), intent(inout) :: table
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_merge_tables(table%handle, shuffles=0, comm=HANDLE), stat)
  end subroutine

  subroutine shuffle(table, comm, stat)
    type(sheaf_table), intent(inout) :: table
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_merge_tables(table%handle, shuffles=1, comm=HANDLE), stat)
  end subroutine

  ! The exact quantiles of all the ranks' values, into an array of any of the four types.
  subroutine global_quantiles(values, probabilities, quantiles, comm, mask, skip_nan, stat)
    type(*), intent(in) :: values(..)
    real(real64), intent(in) :: probabilities(:)
    type(*), intent(inout) :: quantiles(:)
    COMMUNICATOR, intent(in) :: comm
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_global_quantiles(values, mask, flags=flag(skip_nan), &
                  probabilities=probabilities, count=size(probabilities, kind=c_size_t), &
                  quantiles=quantiles, comm=HANDLE), stat)
  end subroutine

#undef COMMUNICATOR
#undef HANDLE
