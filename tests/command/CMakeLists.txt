# command_test(NAME PYTHON [ARG...]) runs test_NAME.py.
string(FIND "${CMAKE_C_FLAGS}" sanitize sanitizer_flag)
string(COMPARE NOTEQUAL ${sanitizer_flag} -1 is_sanitized)
function(command_test name interpreter)
  sheaf_test(command/${name} COMMAND ${interpreter} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py ${ARGN}
             ENVIRONMENT SHEAF_COMMAND=$<TARGET_FILE:sheaf_command> SHEAF_STAND_IN=${stand_in}
                         SHEAF_SANITIZED=${is_sanitized})
endfunction()

command_test(basics ${Python3_EXECUTABLE})
if(SHEAF_CSV)
  command_test(columns ${Python3_EXECUTABLE})
endif()
if(SHEAF_CSV AND SHEAF_NETCDF)
  command_test(real_data ${Python3_EXECUTABLE} cpu ${shapes} ${hybrid})
endif()
if(SHEAF_NUMPY_PYTHON)
  command_test(axes ${SHEAF_NUMPY_PYTHON})
endif()
if(SHEAF_NUMPY_PYTHON AND SHEAF_NETCDF)
  command_test(netcdf ${SHEAF_NUMPY_PYTHON})
endif()

if(NOT is_sanitized)
  command_test(limits ${Python3_EXECUTABLE})
  if(SHEAF_OPENCL)
    sheaf_test(oclgrind/one-read COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/one_read.sh $<TARGET_FILE:sheaf_command>)
  endif()
endif()
