file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
if(SHEAF_NETCDF)
  list(FILTER sources EXCLUDE REGEX "/without_netcdf.c$")
else()
  list(FILTER sources EXCLUDE REGEX "/nc_[a-z]+.c$")
endif()
if(SHEAF_CSV)
  list(FILTER sources EXCLUDE REGEX "/without_csv.c$")
else()
  list(FILTER sources EXCLUDE REGEX "/csv[a-z_]*.c$")
endif()

add_executable(sheaf_command ${sources})
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
# The C compiler links it, since the OpenMP runtime and any sanitizer are that compiler's.
set_target_properties(sheaf_command PROPERTIES OUTPUT_NAME sheaf INSTALL_RPATH $ORIGIN/${to_library}
                      INSTALL_RPATH_USE_LINK_PATH ON CXX_STANDARD 17 LINKER_LANGUAGE C)
target_include_directories(sheaf_command PRIVATE .)
target_link_libraries(sheaf_command PRIVATE sheaf OpenMP::OpenMP_C m $<TARGET_NAME_IF_EXISTS:sheaf_netcdf>
                      $<TARGET_NAME_IF_EXISTS:sheaf_csv>)
sheaf_warnings(sheaf_command)
# Clang warns of each `omp simd` loop that a sanitizer or the baseline instruction set keeps scalar.
target_compile_options(sheaf_command PRIVATE $<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-pass-failed>)
