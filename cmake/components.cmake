# Each optional part is built if what it needs is found. Asking for one by name makes that required.
include(CheckLanguage)

if(NOT DEFINED SHEAF_OPENCL)
  find_package(OpenCL QUIET)
endif()
option(SHEAF_OPENCL "Build the OpenCL back end" ${OpenCL_FOUND})
if(SHEAF_OPENCL)
  find_package(OpenCL REQUIRED)
endif()

# A project that includes Sheaf gets Fortran only if it uses that language itself.
if(NOT DEFINED SHEAF_FORTRAN AND top_level)
  check_language(Fortran)
endif()
if(CMAKE_Fortran_COMPILER)
  set(has_fortran ON)
endif()
option(SHEAF_FORTRAN "Build the Fortran modules" ${has_fortran})
set(mpi_languages C)
if(SHEAF_FORTRAN)
  enable_language(Fortran)
  list(APPEND mpi_languages Fortran)
endif()

if(NOT DEFINED SHEAF_MPI)
  find_package(MPI QUIET COMPONENTS ${mpi_languages})
endif()
option(SHEAF_MPI "Build the MPI library" ${MPI_FOUND})
if(SHEAF_MPI)
  find_package(MPI REQUIRED COMPONENTS ${mpi_languages})
endif()

message(STATUS "Sheaf: OpenCL ${SHEAF_OPENCL}, MPI ${SHEAF_MPI}, Fortran ${SHEAF_FORTRAN}")
