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

# The command reads and prints numbers through C++'s <charconv>, which GCC has in full from 11 on.
if(NOT DEFINED SHEAF_COMMAND)
  check_language(CXX)
endif()
if(SHEAF_COMMAND OR (NOT DEFINED SHEAF_COMMAND AND CMAKE_CXX_COMPILER))
  enable_language(CXX)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(has_charconv ${PROJECT_BINARY_DIR}/charconv ${PROJECT_SOURCE_DIR}/host/cli/charconv.cpp CXX_STANDARD 17
              CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/include)
  unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
endif()
option(SHEAF_COMMAND "Build the sheaf command" ${has_charconv})
if(SHEAF_COMMAND AND NOT has_charconv)
  message(FATAL_ERROR "SHEAF_COMMAND needs a C++17 library with std::from_chars for double, such as GCC 11's")
endif()

# optional_library(OPTION HEADER LIBRARY) makes the target sheaf_LIBRARY if the option is on.
function(optional_library option header library)
  find_path(${library}_INCLUDE_DIR ${header})
  find_library(${library}_LIBRARY ${library})
  if(${library}_INCLUDE_DIR AND ${library}_LIBRARY)
    set(found ON)
  endif()
  option(${option} "Link the command with lib${library}" ${found})
  if(${option} AND NOT found)
    message(FATAL_ERROR "${option} needs ${header} and lib${library}: set CMAKE_PREFIX_PATH")
  elseif(${option})
    add_library(sheaf_${library} INTERFACE)
    target_include_directories(sheaf_${library} SYSTEM INTERFACE ${${library}_INCLUDE_DIR})
    target_link_libraries(sheaf_${library} INTERFACE ${${library}_LIBRARY})
  endif()
endfunction()
optional_library(SHEAF_NETCDF netcdf.h netcdf)
optional_library(SHEAF_CSV csv.h csv)

message(STATUS "Sheaf: OpenCL ${SHEAF_OPENCL}, CUDA ${SHEAF_CUDA}, MPI ${SHEAF_MPI}, Fortran ${SHEAF_FORTRAN}, "
               "command ${SHEAF_COMMAND} with NetCDF ${SHEAF_NETCDF} and CSV ${SHEAF_CSV}")
