enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(benchmark REQUIRED)

add_library(bench_support STATIC bench.c data.c plain.c python.c results.c shim.cpp)
target_link_libraries(bench_support PUBLIC sheaf benchmark::benchmark m)
sheaf_warnings(bench_support)

add_executable(sheaf_bench contract.c core.c distributions.c exact_quantiles.c fields.c growth.c growth_of_sets.c growth_of_tables.c
               keyed.c main.c missing.c native.c sets.c sizes.c solver.c sort_peer.cpp summaries.c)
target_link_libraries(sheaf_bench PRIVATE bench_support hwy_contrib hwy OpenMP::OpenMP_C)
sheaf_warnings(sheaf_bench)
set_source_files_properties(native.c ../docs/examples/cg.c PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-fopenmp-simd")

if(SHEAF_MPI)
  add_executable(sheaf_bench_mpi mpi.c native.c ../docs/examples/cg.c)
  target_include_directories(sheaf_bench_mpi PRIVATE ../docs/examples)
  target_link_libraries(sheaf_bench_mpi PRIVATE bench_support sheaf_mpi)
  sheaf_warnings(sheaf_bench_mpi)
endif()

if(SHEAF_OPENCL)
  find_package(Boost REQUIRED CONFIG)
  target_sources(sheaf_bench PRIVATE boost_peer.cpp device.c device_peers.c gpu.c gpu_fields.c offload.c sweep.c)
  target_link_libraries(sheaf_bench PRIVATE OpenCL::OpenCL Boost::headers)
  target_compile_definitions(sheaf_bench PRIVATE HAS_OPENCL)

  if(builds_cuda_programs)
    add_library(cub_peer STATIC cub_peer.cu)
    set_target_properties(cub_peer PROPERTIES COMPILE_OPTIONS "" CUDA_STANDARD 17)
    target_link_libraries(sheaf_bench PRIVATE cub_peer)
    target_compile_definitions(sheaf_bench PRIVATE HAS_CUB)
  endif()
endif()
