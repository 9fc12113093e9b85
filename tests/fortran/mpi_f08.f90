! All that Sheaf's modules use of mpi_f08, for a compiler that the installed MPI was not built with.
module mpi_f08
  implicit none
  type, bind(c) :: MPI_Comm
    integer :: MPI_VAL
  end type
end module
