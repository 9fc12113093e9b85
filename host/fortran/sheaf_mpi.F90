! The module `sheaf_mpi`: all of `sheaf`, and collectives for integer and mpi_f08 communicators.

module sheaf_mpi_c
  use sheaf_c
  implicit none

  interface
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

    integer(c_int) function sheaf_fortran_global_quantiles(values, mask, weights, skip_nan, &
                                                           probabilities, count, quantiles, comm) bind(c)
      import
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: skip_nan
      real(c_double), intent(in) :: probabilities(*)
      integer(c_size_t), value :: count
      type(*), intent(inout) :: quantiles(:)
      integer(c_int), value :: comm
    end function
  end interface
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
  use sheaf_for_integer_comms
  use sheaf_for_f08_comms
  implicit none
end module
