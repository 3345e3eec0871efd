# Links the shared library, and reaches Vulkan through volk alone.
cmake_minimum_required(VERSION 3.20)
project(vksort_tests C CXX)

find_package(vksort 0.1 REQUIRED)
file(CREATE_LINK "${vksort_GLSL_DIR}" "${PROJECT_BINARY_DIR}/glsl" SYMBOLIC)
find_file(VOLK_SOURCE volk.c REQUIRED)

add_executable(api api.cpp "${VOLK_SOURCE}")
target_compile_features(api PRIVATE cxx_std_17)
target_include_directories(api PRIVATE ../example)
target_link_libraries(api PRIVATE vksort::shared ${CMAKE_DL_LIBS})

# The manual's examples set only the fields that they need, as C allows without a warning.
find_package(Vulkan REQUIRED)
add_executable(manual manual.cpp)
target_compile_features(manual PRIVATE cxx_std_20)
target_compile_options(manual PRIVATE -Wno-missing-field-initializers)
target_include_directories(manual PRIVATE ../example)
target_link_libraries(manual PRIVATE vksort::shared Vulkan::Vulkan)
