find_package(PkgConfig REQUIRED)
pkg_check_modules(tools REQUIRED IMPORTED_TARGET cmocka mpfr libxxhash)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(test_support STATIC support/average.c support/cells.c support/counting.c support/harness.c support/layouts.c
            support/numbers.c support/oracle.c support/samples.c support/tables.c support/workload.c)
target_link_libraries(test_support PUBLIC sheaf PkgConfig::tools OpenMP::OpenMP_C Threads::Threads m)

set(environment SHEAF_TESTS_DIR=${CMAKE_CURRENT_SOURCE_DIR} SHEAF_CONTEXT=
    LOCPATH=${CMAKE_CURRENT_BINARY_DIR}/locales
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/driver_leaks.supp:print_suppressions=0)

# sheaf_test(NAME COMMAND ... [ENVIRONMENT ...])
function(sheaf_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};${test_ENVIRONMENT}"
                       SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# Builds test_NAME.c, and runs it on each of the contexts that follow.
function(test_program name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support)
  foreach(context IN LISTS ARGN)
    sheaf_test(${name}/${context} COMMAND test_${name} ${context})
  endforeach()
endfunction()

list(TRANSFORM instruction_sets PREPEND cpu:isa= OUTPUT_VARIABLE tiers)
if(SHEAF_OPENCL)
  set(shapes opencl opencl:shape=gpu,transfer=copy)
  set(hybrid cpu+opencl:join=0,batch=20000)
endif()

test_program(kernels ${tiers} ${shapes})
foreach(name IN ITEMS cases moments quantiles views custom keys groups selection counting missing types)
  test_program(${name} ${tiers} cpu:threads=3 ${shapes} ${hybrid})
endforeach()
foreach(name IN ITEMS axes grids)
  test_program(${name} ${tiers} cpu:threads=3 ${shapes})
endforeach()
test_program(zonal_mean ${tiers})
test_program(sets ${tiers} cpu:threads=5)
test_program(top ${tiers} cpu:threads=3)
test_program(tdigest cpu:isa=scalar cpu:threads=3)
test_program(windows cpu:threads=1 cpu:threads=3)
test_program(guest cpu:threads=3 ${shapes} ${hybrid})
add_custom_command(TARGET test_guest POST_BUILD COMMAND ${CMAKE_COMMAND} -E make_directory locales
                   COMMAND localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8)
test_program(sharing ${shapes} ${hybrid})
sheaf_test(sharing/cpu COMMAND test_sharing cpu:threads=3 ENVIRONMENT OMP_STACKSIZE=128K)
test_program(differential cpu ${shapes})
test_program(long)
foreach(name IN ITEMS interface laws saved tables memory)
  test_program(${name} cpu:threads=1)
endforeach()
test_program(no_memory cpu:threads=2)
test_program(sort cpu)
target_include_directories(test_sort PRIVATE ../kernels)
sheaf_test(one-thread-granted COMMAND test_cases cpu:threads=4 ENVIRONMENT OMP_THREAD_LIMIT=1)

if(SHEAF_OPENCL)
  target_sources(test_support PRIVATE support/queue.c)
  target_link_libraries(test_support PUBLIC OpenCL::OpenCL)
  test_program(resident ${shapes})
  test_program(each_kernel)
  test_program(offload)
  target_sources(test_offload PRIVATE support/faulty_driver.c)
  target_link_libraries(test_offload PRIVATE ${CMAKE_DL_LIBS})
  sheaf_test(offload COMMAND test_offload cpu ENVIRONMENT "POCL_DEVICES=pthread pthread")

  foreach(limit IN ITEMS 1 12 64 4096)
    sheaf_test(group-limit/${limit} COMMAND test_each_kernel opencl:shape=gpu
               ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=${limit})
  endforeach()
  # Oclgrind preloads itself, which AddressSanitizer does not allow.
  if(NOT CMAKE_C_FLAGS MATCHES "sanitize")
    foreach(context IN ITEMS opencl:shape=cpu opencl:shape=gpu,group=48)
      sheaf_test(oclgrind/${context} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/under_oclgrind.sh
                 $<TARGET_FILE:test_each_kernel> ${context})
    endforeach()
  endif()
endif()

set(on_ranks ${CMAKE_CURRENT_SOURCE_DIR}/on_ranks.sh)
if(SHEAF_MPI)
  # The library again, with messages short enough to need splitting, and allocations that can fail.
  get_target_property(mpi_sources sheaf_mpi_objects SOURCES)
  add_library(cramped_mpi STATIC ${mpi_sources})
  sheaf_internal(cramped_mpi)
  target_compile_definitions(cramped_mpi PUBLIC LONGEST_MESSAGE=40000)
  target_link_libraries(cramped_mpi PUBLIC sheaf MPI::MPI_C)

  function(test_on_ranks name source library)
    add_executable(${name} ${source} support/ranks.c)
    target_link_libraries(${name} PRIVATE ${library} test_support)
    foreach(ranks IN LISTS ARGN)
      sheaf_test(${name}/${ranks} COMMAND ${on_ranks} ${ranks} $<TARGET_FILE:${name}>)
      set_tests_properties(${name}/${ranks} PROPERTIES PROCESSORS 2)
    endforeach()
  endfunction()
  test_on_ranks(mpi_results test_mpi.c sheaf_mpi 1 2 3 16)
  test_on_ranks(mpi_split test_mpi.c cramped_mpi 3)
  test_on_ranks(mpi_faults test_mpi_faults.c cramped_mpi 2 5)
  target_link_options(mpi_faults PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
endif()

if(SHEAF_FORTRAN)
  add_library(fortran_checks STATIC fortran/checks.f90)
  add_executable(fortran_tests fortran/test_fortran.f90)
  target_link_libraries(fortran_tests PRIVATE fortran_checks sheaf_fortran)
  sheaf_test(fortran COMMAND fortran_tests)
  if(SHEAF_MPI)
    add_executable(fortran_mpi_tests fortran/test_fortran_mpi.f90)
    target_link_libraries(fortran_mpi_tests PRIVATE fortran_checks sheaf_fortran_mpi)
    sheaf_test(fortran/mpi COMMAND ${on_ranks} 3 $<TARGET_FILE:fortran_mpi_tests>)
  endif()
endif()

set(python ${Python3_EXECUTABLE} -B)
set(command SHEAF_COMMAND=$<TARGET_FILE:sheaf_command>)
sheaf_test(command COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_command.py ENVIRONMENT ${command})
sheaf_test(real-data COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_real_data.py cpu ${shapes}
           ${hybrid} ENVIRONMENT ${command})

if(SHEAF_OPENCL AND SHEAF_MPI AND SHEAF_FORTRAN)
  sheaf_test(docs COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_docs.py
             ENVIRONMENT SHEAF_MODULES=${PROJECT_BINARY_DIR}/modules)
endif()

if(NOT CMAKE_C_FLAGS MATCHES "sanitize")
  sheaf_test(limits COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_limits.py ENVIRONMENT ${command})
  set(package ${CMAKE_CURRENT_SOURCE_DIR}/package)
  sheaf_test(package/installed COMMAND ${package}/installed.sh ${PROJECT_BINARY_DIR})
  sheaf_test(package/debian COMMAND ${package}/debian.sh ${PROJECT_BINARY_DIR})
  sheaf_test(package/static COMMAND ${package}/static.sh -DSHEAF_MPI=${SHEAF_MPI}
             -DSHEAF_FORTRAN=${SHEAF_FORTRAN})
  sheaf_test(package/fetched COMMAND ${package}/fetched.sh)
endif()

# Each example checks its own results, or prints ones that are known.
function(test_example name expected)
  if(TARGET example_${name})
    sheaf_test(example/${name} COMMAND example_${name} ${ARGN})
    set_tests_properties(example/${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
  endif()
endfunction()

test_example(first "^sum 1, quartiles -1e\\+100 0.25 0.25 0.5 1e\\+100")
test_example(average "^average 5.5, gcd 6")
test_example(heat "the same bits in every cell.*Every context gave the same bits" 400)
test_example(device_heat "equals the host's")
foreach(name IN ITEMS ocean_mpi ocean_fortran)
  if(TARGET example_${name})
    sheaf_test(example/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_on_any_ranks.sh
               $<TARGET_FILE:example_${name}>)
  endif()
endforeach()
