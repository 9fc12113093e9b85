# The stand-in for the CUDA driver. It lies in a folder of its own, so that only tests find it.
set(translator ${CMAKE_CURRENT_SOURCE_DIR}/translate_ptx.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${translator} translated.h)
file(MD5 ${translator} of_script)
file(MD5 ${CMAKE_CURRENT_SOURCE_DIR}/translated.h of_header)
string(MD5 translator_hash ${of_script}${of_header})
string(SUBSTRING ${translator_hash} 0 15 translator_hash)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/translated)

add_library(stand_in_cuda SHARED contexts.c kernels.c memory.c streams.c)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(stand_in_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(stand_in_cuda PRIVATE PYTHON="${Python3_EXECUTABLE}" TRANSLATOR="${translator}"
                           TRANSLATOR_HASH=0x${translator_hash}
                           TRANSLATED_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/translated")
target_link_libraries(stand_in_cuda PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
target_link_options(stand_in_cuda PRIVATE LINKER:-Bsymbolic-functions)
