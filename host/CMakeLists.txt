file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.c fns/*.c dispatch/*.c cells/*.c grid/*.c keyed/*.c sets/*.c selection/*.c helpers/*.c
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
sheaf_internal(sheaf_host)
target_link_libraries(sheaf_host PRIVATE ${dependencies})

sheaf_c_library(sheaf sheaf $<TARGET_OBJECTS:sheaf_host> $<TARGET_OBJECTS:opencl_sources> ${kernel_objects})
target_link_libraries(sheaf PRIVATE ${dependencies})
target_include_directories(sheaf INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
