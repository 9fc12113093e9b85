file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sheaf_mpi_objects OBJECT ${sources} ${PROJECT_SOURCE_DIR}/host/core/checksum.c)
sheaf_internal(sheaf_mpi_objects)
target_link_libraries(sheaf_mpi_objects PRIVATE MPI::MPI_C)

sheaf_c_library(sheaf_mpi mpi $<TARGET_OBJECTS:sheaf_mpi_objects>)
target_link_libraries(sheaf_mpi PUBLIC sheaf MPI::MPI_C PRIVATE Threads::Threads)
