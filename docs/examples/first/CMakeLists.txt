cmake_minimum_required(VERSION 3.20)
project(first C)

find_package(kport REQUIRED)
add_executable(main main.c)
target_link_libraries(main PRIVATE kport::kport)
kport_add_kernels(main saxpy.c)
