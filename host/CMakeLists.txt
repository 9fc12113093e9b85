find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.c fns/*.c dispatch/*.c keyed/*.c sets/*.c selection/*.c helpers/*.c
     opencl/*.c)
if(SHEAF_OPENCL)
  list(FILTER sources EXCLUDE REGEX "/opencl/absent.c$")
else()
  list(FILTER sources EXCLUDE REGEX "/(opencl/[a-z_]+|from_queue).c$")
  list(APPEND sources opencl/absent.c)
endif()

set(dependencies OpenMP::OpenMP_C Threads::Threads m)
if(SHEAF_OPENCL)
  list(APPEND dependencies OpenCL::OpenCL)
endif()

add_library(sheaf_host OBJECT ${sources})
target_include_directories(sheaf_host PRIVATE . ../include ../kernels)
target_include_directories(sheaf_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_options(sheaf_host PRIVATE -fvisibility=hidden -fno-semantic-interposition)
target_link_libraries(sheaf_host PRIVATE ${dependencies})
sheaf_warnings(sheaf_host)

set(objects $<TARGET_OBJECTS:sheaf_host> $<TARGET_OBJECTS:opencl_sources> ${kernel_objects})
if(BUILD_SHARED_LIBS)
  add_library(sheaf SHARED ${objects})
else()
  # One object, so that internal names can be made local and cannot clash with the program's.
  add_library(sheaf_objects STATIC ${objects})
  add_custom_command(OUTPUT sheaf.o DEPENDS sheaf_objects
                     COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:sheaf_objects> -o sheaf.o
                     COMMAND ${CMAKE_OBJCOPY} --localize-hidden sheaf.o VERBATIM)
  add_library(sheaf STATIC sheaf.o)
endif()
add_library(sheaf::sheaf ALIAS sheaf)
set_target_properties(sheaf PROPERTIES LINKER_LANGUAGE C VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(sheaf PRIVATE ${dependencies})
target_include_directories(sheaf INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(sheaf_command ${command_sources})
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(sheaf_command PROPERTIES OUTPUT_NAME sheaf INSTALL_RPATH $ORIGIN/${to_library})
target_link_libraries(sheaf_command PRIVATE sheaf m)
sheaf_warnings(sheaf_command)
