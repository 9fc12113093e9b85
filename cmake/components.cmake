# Each optional part is built if what it needs is found. Asking for one by name makes that required.
include(CheckLanguage)

# The drivers are opened at run time, so the library needs only their headers, and nvcc.
find_path(OpenCL_INCLUDE_DIR CL/cl.h HINTS ENV OpenCL_ROOT PATH_SUFFIXES include)
if(OpenCL_INCLUDE_DIR)
  set(has_opencl ON)
endif()
option(SHEAF_OPENCL "Build the OpenCL back end" ${has_opencl})
if(SHEAF_OPENCL AND NOT has_opencl)
  message(FATAL_ERROR "SHEAF_OPENCL needs the header CL/cl.h: set OpenCL_INCLUDE_DIR")
endif()

set(SHEAF_PTX_ARCHITECTURE compute_75 CACHE STRING "The oldest cards that the CUDA kernels run on")
if(NOT DEFINED SHEAF_CUDA OR SHEAF_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
# nvcc refuses a host compiler that is newer than it knows.
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu --ptx -arch=${SHEAF_PTX_ARCHITECTURE}
                          -o ${PROJECT_BINARY_DIR}/nvcc_works.ptx /dev/null
                  RESULT_VARIABLE nvcc_result ERROR_VARIABLE nvcc_errors)
  string(COMPARE EQUAL "${nvcc_result}" 0 has_cuda)
endif()
option(SHEAF_CUDA "Build the CUDA back end" ${has_cuda})
if(SHEAF_CUDA AND NOT has_cuda)
  message(FATAL_ERROR "SHEAF_CUDA needs an nvcc that works, of CUDA 12 or later: set CUDAToolkit_ROOT\n${nvcc_errors}")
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

message(STATUS "Sheaf: OpenCL ${SHEAF_OPENCL}, CUDA ${SHEAF_CUDA}, MPI ${SHEAF_MPI}, Fortran ${SHEAF_FORTRAN}")
