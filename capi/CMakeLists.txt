# Builds the C API with cargo. Add it as a subdirectory, or install it with its CMake and pkg-config files.
cmake_minimum_required(VERSION 3.20)
file(STRINGS Cargo.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(vksort VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(VKSORT_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

get_filename_component(glsl_source ../glsl/lib ABSOLUTE)
file(GLOB glsl_headers CONFIGURE_DEPENDS "${glsl_source}/*.glsl")
if(NOT glsl_headers)
  message(FATAL_ERROR "The GLSL headers are missing from ${glsl_source}")
endif()
set(glsl_dir "${CMAKE_INSTALL_INCLUDEDIR}/vksort/glsl")

if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(profile dev)
  set(built "${VKSORT_CARGO_TARGET_DIR}/debug")
else()
  set(profile c-library)
  set(built "${VKSORT_CARGO_TARGET_DIR}/c-library")
endif()

set(static_library "${CMAKE_STATIC_LIBRARY_PREFIX}vksort_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
# system_libraries: what Rust's standard library needs in a static link.
if(WIN32)
  set(shared_library vksort_c.dll)
  set(shared_dir "${CMAKE_INSTALL_BINDIR}")
  set(import_library "${CMAKE_IMPORT_LIBRARY_PREFIX}vksort_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
  set(system_libraries ntdll userenv ws2_32 dbghelp)
  install(FILES "${built}/${import_library}" TYPE LIB)
else()
  set(shared_library "libvksort_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(shared_dir "${CMAKE_INSTALL_LIBDIR}")
  set(system_libraries pthread m ${CMAKE_DL_LIBS})
endif()

add_custom_target(vksort_cargo ALL
  COMMAND "${CARGO}" build --locked --package vksort-capi --profile ${profile} --target-dir "${VKSORT_CARGO_TARGET_DIR}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS "${built}/${static_library}" "${built}/${shared_library}"
  USES_TERMINAL VERBATIM)

# For add_subdirectory and FetchContent: what find_package defines.
set(vksort_GLSL_DIR "${glsl_source}" CACHE INTERNAL "The folder of the GLSL headers")
add_library(vksort::static STATIC IMPORTED GLOBAL)
add_library(vksort::shared SHARED IMPORTED GLOBAL)
target_link_libraries(vksort::static INTERFACE ${system_libraries})
foreach(kind static shared)
  set_target_properties(vksort::${kind} PROPERTIES IMPORTED_LOCATION "${built}/${${kind}_library}")
  target_include_directories(vksort::${kind} INTERFACE "${PROJECT_SOURCE_DIR}/include")
  add_dependencies(vksort::${kind} vksort_cargo)
endforeach()
if(WIN32)
  set_target_properties(vksort::shared PROPERTIES IMPORTED_IMPLIB "${built}/${import_library}")
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/vksort")
configure_package_config_file(cmake/vksort-config.cmake.in vksort-config.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir glsl_dir)
write_basic_package_version_file(vksort-config-version.cmake COMPATIBILITY SameMajorVersion)

# Paths relative to the .pc file keep the installed tree movable.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " -l" system_flags)
configure_file(cmake/vksort.pc.in vksort.pc @ONLY)

install(FILES include/vksort.h TYPE INCLUDE)
install(FILES ${glsl_headers} DESTINATION "${glsl_dir}")
install(FILES "${built}/${static_library}" TYPE LIB)
install(PROGRAMS "${built}/${shared_library}" DESTINATION "${shared_dir}")
install(FILES "${PROJECT_BINARY_DIR}/vksort-config.cmake" "${PROJECT_BINARY_DIR}/vksort-config-version.cmake"
  DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/vksort.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES ../LICENSE-APACHE ../LICENSE-MIT TYPE DOC)
install(DIRECTORY example TYPE DOC)
