include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sheaf)
install(TARGETS sheaf EXPORT sheaf)
install(TARGETS sheaf_command)
install(EXPORT sheaf NAMESPACE sheaf:: FILE sheaf-targets.cmake DESTINATION ${package_dir})

file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/sheaf/*.h)
if(NOT SHEAF_OPENCL)
  list(FILTER public_headers EXCLUDE REGEX "/opencl.h$")
endif()
install(FILES ${public_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sheaf)

configure_file(cmake/sheaf-config.cmake.in sheaf-config.cmake @ONLY)
write_basic_package_version_file(sheaf-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/sheaf-config.cmake ${PROJECT_BINARY_DIR}/sheaf-config-version.cmake
        DESTINATION ${package_dir})

# The paths are relative to the file, so that an installed tree can be moved.
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_headers ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_dependencies "${OpenMP_C_FLAGS} -pthread -lm")
if(SHEAF_OPENCL)
  string(APPEND pc_dependencies " -lOpenCL")
endif()
if(BUILD_SHARED_LIBS)
  set(pc_private ${pc_dependencies})
else()
  set(pc_public ${pc_dependencies})
endif()
configure_file(cmake/sheaf.pc.in sheaf.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sheaf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
