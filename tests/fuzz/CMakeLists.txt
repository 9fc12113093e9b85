# libFuzzer gives each its main. Without that flag they are only compiled, for the linters.
function(fuzzer name)
  if(CMAKE_C_FLAGS MATCHES "fuzzer")
    add_executable(fuzz_${name} ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${ARGN})
  endif()
  target_include_directories(fuzz_${name} PRIVATE ../../host ../../kernels ${XXHASH_INCLUDE_DIR})
  target_link_libraries(fuzz_${name} PRIVATE sheaf m)
endfunction()

fuzzer(specs specs.c)
fuzzer(saved saved.c ../../host/core/checksum.c)

# Every reader but that of libnetcdf, which is not built with the sanitizers.
if(SHEAF_COMMAND AND SHEAF_CSV AND SHEAF_NETCDF)
  set(readers charconv.cpp layout.c number.c input/block.c input/csv.c input/csv_header.c input/csv_rows.c
      input/decimal.c input/formats.c input/nc_classic.c input/npy.c input/raw.c input/source.c input/stored.c
      input/stream.c input/text.c)
  list(TRANSFORM readers PREPEND ../../host/cli/)
  add_library(fuzzed_readers STATIC ${readers})
  set_target_properties(fuzzed_readers PROPERTIES CXX_STANDARD 17)
  target_include_directories(fuzzed_readers PUBLIC ../../host/cli)
  target_compile_definitions(fuzzed_readers PRIVATE $<$<COMPILE_LANGUAGE:C>:free=free_later STRETCH_BYTES=64>)
  target_compile_options(fuzzed_readers PRIVATE $<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-pass-failed>)
  target_link_libraries(fuzzed_readers PUBLIC sheaf sheaf_csv sheaf_netcdf OpenMP::OpenMP_C)
  foreach(format IN ITEMS npy text raw csv classic)
    fuzzer(${format} files.c)
    set_target_properties(fuzz_${format} PROPERTIES LINKER_LANGUAGE C)
    target_compile_definitions(fuzz_${format} PRIVATE FORMAT="${format}")
    target_link_libraries(fuzz_${format} PRIVATE fuzzed_readers)
  endforeach()
endif()
