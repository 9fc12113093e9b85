# Descriptors are the Fortran compiler's own, so the C side needs that compiler's header.
find_path(FORTRAN_BINDING_DIR ISO_Fortran_binding.h REQUIRED NO_DEFAULT_PATH
          HINTS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES}
          PATH_SUFFIXES include)
set(CMAKE_Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)

function(sheaf_fortran_library target name)
  add_library(${target} ${ARGN})
  sheaf_publish(${target} ${name})
  sheaf_warnings(${target})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:-idirafter${FORTRAN_BINDING_DIR}>")
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/sheaf/fortran>)
endfunction()

include(along.cmake)
sheaf_fortran_library(sheaf_fortran fortran glue.c field_glue.c sheaf_c.f90 sheaf_handles.f90 sheaf_grids.f90
                      sheaf_solver.f90 ${CMAKE_CURRENT_BINARY_DIR}/sheaf_along.F90 sheaf.F90)
target_include_directories(sheaf_fortran PRIVATE .)
target_link_libraries(sheaf_fortran PUBLIC sheaf)

if(SHEAF_MPI)
  sheaf_fortran_library(sheaf_fortran_mpi fortran_mpi mpi_glue.c sheaf_mpi.F90)
  target_link_libraries(sheaf_fortran_mpi PUBLIC sheaf_fortran sheaf_mpi MPI::MPI_Fortran)
endif()
