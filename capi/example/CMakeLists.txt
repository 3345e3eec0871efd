cmake_minimum_required(VERSION 3.20)
project(vksort_example CXX)

find_package(Vulkan REQUIRED)
find_package(vksort REQUIRED)

add_executable(sort sort.cpp)
target_compile_features(sort PRIVATE cxx_std_17)
target_link_libraries(sort PRIVATE vksort::static Vulkan::Vulkan)
