# What Sheaf's targets have in common.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# Steps and callbacks have fixed signatures, and a struct's omitted members are meant to be zero.
function(sheaf_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion $<$<BOOL:${SHEAF_WERROR}>:-Werror>
                         "$<$<COMPILE_LANGUAGE:C,CXX>:-Wno-unused-parameter;-Wno-missing-field-initializers>"
                         $<$<COMPILE_LANGUAGE:Fortran>:-std=f2018>)
  # Unrolling is a hint, which Clang cannot follow under a sanitizer.
  if(CMAKE_C_FLAGS MATCHES "sanitize")
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-pass-failed>)
  endif()
endfunction()

# Objects that see the private headers.
function(sheaf_internal target)
  foreach(folder host include kernels)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/${folder})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
  target_compile_options(${target} PRIVATE -fvisibility=hidden -fno-semantic-interposition)
  sheaf_warnings(${target})
endfunction()

# A library that programs link as sheaf::NAME.
function(sheaf_publish target name)
  add_library(sheaf::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)
endfunction()

# The same from the objects that follow, of which only sheaf_* symbols can be seen. Whatever holds them is never
# unloaded, since OpenMP's idle threads would be left in code that is gone.
function(sheaf_c_library target name)
  if(BUILD_SHARED_LIBS)
    add_library(${target} SHARED ${ARGN})
    target_link_options(${target} PRIVATE LINKER:-z,nodelete
                        LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/${target}.map)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/${target}.map)
  else()
    # One object, so that internal names can be made local and cannot clash with the program's.
    add_library(${target}_archive STATIC ${ARGN})
    add_custom_command(OUTPUT ${target}.o DEPENDS ${target}_archive VERBATIM
                       COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:${target}_archive> -o ${target}.o
                       COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${target}.o)
    add_library(${target} STATIC ${target}.o)
    target_link_options(${target} INTERFACE LINKER:-z,nodelete)
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  sheaf_publish(${target} ${name})
endfunction()
