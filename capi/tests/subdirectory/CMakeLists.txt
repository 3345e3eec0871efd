# Takes vksort from its source tree, with no install.
cmake_minimum_required(VERSION 3.20)
project(vksort_subdirectory C)

add_subdirectory(../.. vksort)
file(CREATE_LINK "${vksort_GLSL_DIR}" "${PROJECT_BINARY_DIR}/glsl" SYMBOLIC)
foreach(kind static shared)
  add_executable(version_${kind} ../version.c)
  target_link_libraries(version_${kind} PRIVATE vksort::${kind})
endforeach()
