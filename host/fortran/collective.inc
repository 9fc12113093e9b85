! The collectives for one kind of communicator. The file that includes this defines COMMUNICATOR,
! and HANDLE as the integer within `comm`.
  use, intrinsic :: iso_fortran_env, only: real64
  use sheaf_handles
  use sheaf_mpi_c
  implicit none
  private
  public :: sheaf_allreduce, sheaf_reduce, sheaf_shuffle, sheaf_global_quantiles

  interface sheaf_allreduce
    procedure :: allreduce_one, allreduce_many, allreduce_table
  end interface
  interface sheaf_reduce
    procedure :: reduce_one, reduce_many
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
    call settle(sheaf_fortran_reduce([acc%handle], 1_c_size_t, comm=HANDLE), stat)
  end subroutine

  subroutine allreduce_many(accs, comm, stat)
    type(sheaf_accumulator), intent(inout) :: accs(:)
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call settle(sheaf_fortran_reduce([accs%handle], size(accs, kind=c_size_t), comm=HANDLE), stat)
  end subroutine

  subroutine reduce_one(acc, root, comm, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    integer, intent(in) :: root
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call settle(sheaf_fortran_reduce([acc%handle], 1_c_size_t, root, comm=HANDLE), stat)
  end subroutine

  subroutine reduce_many(accs, root, comm, stat)
    type(sheaf_accumulator), intent(inout) :: accs(:)
    integer, intent(in) :: root
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call settle(sheaf_fortran_reduce([accs%handle], size(accs, kind=c_size_t), root, comm=HANDLE), stat)
  end subroutine

  subroutine allreduce_table(table, comm, stat)
    type(sheaf_table), intent(inout) :: table
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call settle(sheaf_fortran_merge_tables(table%handle, shuffles=0, comm=HANDLE), stat)
  end subroutine

  subroutine shuffle(table, comm, stat)
    type(sheaf_table), intent(inout) :: table
    COMMUNICATOR, intent(in) :: comm
    integer, intent(out), optional :: stat
    call settle(sheaf_fortran_merge_tables(table%handle, shuffles=1, comm=HANDLE), stat)
  end subroutine

  ! The exact quantiles of all the ranks' values, into an array of any of the four types.
  subroutine global_quantiles(values, probabilities, quantiles, comm, mask, skip_nan, stat)
    type(*), intent(in) :: values(..)
    real(real64), intent(in) :: probabilities(:)
    type(*), intent(inout) :: quantiles(:)
    COMMUNICATOR, intent(in) :: comm
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    call settle(sheaf_fortran_global_quantiles(values, mask, skip_nan=flag(skip_nan), &
                  probabilities=probabilities, count=size(probabilities, kind=c_size_t), &
                  quantiles=quantiles, comm=HANDLE), stat)
  end subroutine

#undef COMMUNICATOR
#undef HANDLE
