# Forwards to bindings/c, for projects that name this folder.
cmake_minimum_required(VERSION 3.20)
project(vksort C)

set(VKSORT_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
add_subdirectory(../bindings/c c)
