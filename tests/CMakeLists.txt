find_package(PkgConfig REQUIRED)
pkg_check_modules(tools REQUIRED IMPORTED_TARGET cmocka mpfr libxxhash)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(test_support STATIC support/average.c support/counting.c support/harness.c support/layouts.c
            support/oracle.c support/samples.c support/tables.c)
target_link_libraries(test_support PUBLIC sheaf PkgConfig::tools OpenMP::OpenMP_C m)

set(environment SHEAF_TESTS_DIR=${CMAKE_CURRENT_SOURCE_DIR} SHEAF_CONTEXT=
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

set(tiers cpu:isa=scalar cpu:isa=avx2 cpu:isa=avx512)
if(SHEAF_OPENCL)
  set(shapes opencl opencl:shape=gpu,transfer=copy)
  set(hybrid cpu+opencl:join=0,batch=20000)
endif()

test_program(kernels ${tiers} ${shapes})
foreach(name IN ITEMS cases moments quantiles views custom keys groups selection)
  test_program(${name} ${tiers} cpu:threads=3 ${shapes} ${hybrid})
endforeach()
test_program(sets ${tiers} cpu:threads=5)
test_program(windows cpu:threads=1 cpu:threads=3)
test_program(guest cpu:threads=3 ${shapes} ${hybrid})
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

set(python ${Python3_EXECUTABLE} -B)
set(command SHEAF_COMMAND=$<TARGET_FILE:sheaf_command>)
sheaf_test(command COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_command.py ENVIRONMENT ${command})
sheaf_test(real-data COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_real_data.py cpu ${shapes}
           ${hybrid} ENVIRONMENT ${command})

if(NOT CMAKE_C_FLAGS MATCHES "sanitize")
  sheaf_test(package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${PROJECT_BINARY_DIR})
  sheaf_test(package/minimal COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/minimal.sh
             ${CMAKE_CURRENT_BINARY_DIR}/minimal)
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
test_example(heat "Every context gave the same bits" 400)
test_example(device_heat "equals the host's")
