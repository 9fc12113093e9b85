# Writes sheaf_along.F90. A function's result has a fixed rank in Fortran, so dim= needs a module for
# each type and rank.
set(text "! Written by along.cmake.\n")
set(uses "")
foreach(kind IN ITEMS int8 int16 int32 int64 real32 real64)
  if(kind MATCHES "^int")
    set(types "#define ELEMENT integer(${kind})\n#define TOTAL integer(int64)\n")
  else()
    set(types "#define ELEMENT real(${kind})\n#define TOTAL real(real64)\n")
  endif()
  set(colons ":")
  set(cells_shape "")
  set(cells_extents "")
  set(more "")
  foreach(rank RANGE 1 7)
    string(APPEND text "module sheaf_along_${kind}_${rank}\n${types}#define RANK ${rank}\n"
           "#define VALUES_SHAPE ${colons}\n#define CELLS_SHAPE ${cells_shape}\n"
           "#define CELLS_EXTENTS ${cells_extents}\n#define MORE_EXTENTS ${more}\n"
           "#include \"along.inc\"\nend module\n\n")
    string(APPEND uses "  use sheaf_along_${kind}_${rank}\n")
    set(cells_shape "(${colons})")
    string(APPEND colons ", :")
    string(APPEND more ", n(${rank})")
    string(SUBSTRING "${more}" 2 -1 extents)
    set(cells_extents "(${extents})")
  endforeach()
endforeach()
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/sheaf_along.F90
     CONTENT "${text}module sheaf_along\n${uses}end module\n")
