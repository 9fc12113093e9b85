function(sheaf_example name)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE sheaf::sheaf m ${ARGN})
  sheaf_warnings(example_${name})
endfunction()

sheaf_example(first)
sheaf_example(average)
sheaf_example(heat OpenMP::OpenMP_C)
if(SHEAF_OPENCL)
  sheaf_example(device_heat OpenCL::OpenCL)
  target_compile_definitions(example_device_heat PRIVATE
                             KERNEL_PATH="${CMAKE_CURRENT_SOURCE_DIR}/device_heat.cl")
endif()
