find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

add_library(sheaf_python MODULE arguments.c arrays.c functions.c module.c protocols.c states.c)
sheaf_warnings(sheaf_python)
target_compile_definitions(sheaf_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(sheaf_python PRIVATE sheaf Python::Module)
target_link_options(sheaf_python PRIVATE LINKER:--exclude-libs,ALL)

# The build folder has the whole package, so that the tests need not install it.
set(package ${PROJECT_BINARY_DIR}/python/sheaf)
set_target_properties(sheaf_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so
                      C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS sheaf/*.py)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME)
  configure_file(${module} ${package}/${name} COPYONLY)
endforeach()
install(TARGETS sheaf_python DESTINATION sheaf COMPONENT python EXCLUDE_FROM_ALL)
