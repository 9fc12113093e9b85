# A user's project, built against an installed Sheaf.
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(sheaf 0.1 REQUIRED)
add_executable(first ../../docs/examples/first.c)
target_link_libraries(first PRIVATE sheaf::sheaf)
