cmake_minimum_required(VERSION 3.25)
project(warpsight VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
# Clang blames each caller of stable_sort for what libstdc++ 12 uses within it.
add_compile_options(-Wno-deprecated-declarations)
# On x86-64 these are the defaults. Results must not depend on the machine.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()
add_link_options(-Wl,--gc-sections)

include(cmake/dependencies.cmake)
include(cmake/python_grammar.cmake)
include(cmake/folders.cmake)
enable_testing()

file(GLOB folders CONFIGURE_DEPENDS protocol/CMakeLists.txt analyzers/*/CMakeLists.txt
     server/*/CMakeLists.txt server/CMakeLists.txt tests/CMakeLists.txt packaging/CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder "${folder}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
