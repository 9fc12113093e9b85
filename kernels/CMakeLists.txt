set(instruction_sets scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags -mavx512f -mavx512dq)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND instruction_sets neon)
endif()

set(kernel_objects "")
foreach(isa IN LISTS instruction_sets)
  foreach(type i32 i64 f32 f64)
    set(table kernels_${isa}_${type})
    string(SUBSTRING ${type} 1 2 bits)
    add_library(${table} OBJECT cpu/kernels.c cpu/cell_kernels.c cpu/distribution_kernels.c)
    target_include_directories(${table} PRIVATE .)
    target_compile_definitions(${table} PRIVATE SIMD_HEADER="simd/${isa}.h" KERNEL_TABLE=${table}
                               ELEM_BITS=${bits} ELEM_FLOAT=$<STREQUAL:${type},f${bits}>)
    target_compile_options(${table} PRIVATE ${${isa}_flags} -fvisibility=hidden)
    sheaf_warnings(${table})
    list(APPEND kernel_objects $<TARGET_OBJECTS:${table}>)
  endforeach()
endforeach()
set(kernel_objects ${kernel_objects} PARENT_SCOPE)
set(instruction_sets ${instruction_sets} PARENT_SCOPE)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_library(device_programs OBJECT)
target_include_directories(device_programs PRIVATE .)
target_compile_options(device_programs PRIVATE -fvisibility=hidden)

# Embeds device/NAME.cl, with its PTX for the element types that follow. nvcc would fuse a * b + c.
function(device_program name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/device/${name}.cl)
  set(types "")
  set(ptx "")
  if(SHEAF_CUDA)
    set(types ${ARGN})
  endif()
  foreach(type IN LISTS types)
    string(SUBSTRING ${type} 1 2 bits)
    list(APPEND ptx ${name}_${type}.ptx)
    add_custom_command(OUTPUT ${name}_${type}.ptx DEPENDS ${source} ${headers} VERBATIM
                       COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu --ptx --fmad=false -w -arch=${SHEAF_PTX_ARCHITECTURE}
                               -I${CMAKE_CURRENT_SOURCE_DIR} -DELEM_BITS=${bits} -DELEM_FLOAT=$<STREQUAL:${type},f${bits}>
                               -o ${name}_${type}.ptx ${source})
  endforeach()
  add_custom_command(OUTPUT ${name}_program.c DEPENDS ${embed} ${source} ${headers} ${ptx} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DKERNELS=${CMAKE_CURRENT_SOURCE_DIR} -DNAME=${name} "-DTYPES=${types}"
                             -DOUTPUT=${name}_program.c -P ${embed})
  target_sources(device_programs PRIVATE ${name}_program.c)
endfunction()

foreach(name IN ITEMS bins bucket_counts counting reduce sketch)
  device_program(${name} i32 i64 f32 f64)
endforeach()
device_program(cells f64)
device_program(group_keys i32 i64)
device_program(pack i32)
device_program(expression)    # compiled when it is used
device_program(reduce_tiles)  # for CPU devices
