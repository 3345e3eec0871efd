# Forwards to bindings/c/example, and puts the program at the top of the build folder.
cmake_minimum_required(VERSION 3.20)
project(vksort_example CXX)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_subdirectory(../../bindings/c/example example)
