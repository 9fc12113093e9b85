cmake_minimum_required(VERSION 3.18)

file(STRINGS include/sheaf/status.h version_line REGEX "define SHEAF_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(sheaf VERSION ${version} LANGUAGES C
        DESCRIPTION "Exact, reproducible summaries of large arrays on SIMD, OpenMP and OpenCL")

string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" top_level)
option(BUILD_SHARED_LIBS "Build a shared library" ON)
option(BUILD_TESTING "Build the tests" ${top_level})
option(SHEAF_OPENCL "Build the OpenCL back end" ON)
option(SHEAF_EXAMPLES "Build the examples" ${top_level})
option(SHEAF_BENCHMARKS "Build the benchmarks" OFF)
option(SHEAF_WERROR "Make warnings in the source errors" OFF)

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include(GNUInstallDirs)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
if(SHEAF_OPENCL)
  find_package(OpenCL REQUIRED)
endif()

# Exactness rests on every operation being rounded as written, whatever flags the builder adds.
add_compile_options(-fno-fast-math -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)

# Steps and callbacks have fixed signatures, and a struct's omitted members are meant to be zero.
function(sheaf_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-unused-parameter
                         -Wno-missing-field-initializers $<$<BOOL:${SHEAF_WERROR}>:-Werror>)
endfunction()

add_subdirectory(kernels)
add_subdirectory(host)
include(cmake/install.cmake)

if(SHEAF_EXAMPLES)
  add_subdirectory(docs/examples)
endif()
if(BUILD_TESTING AND top_level)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SHEAF_BENCHMARKS)
  add_subdirectory(bench)
endif()
