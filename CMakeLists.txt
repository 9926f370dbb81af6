cmake_minimum_required(VERSION 3.22)
project(rtusim VERSION 0.1.0 LANGUAGES C
    DESCRIPTION "Cycle-approximate simulator of a console GPU's raytracing unit")

option(RTUSIM_PROGRAM "Build the rtusim program as well as the library" ON)
option(RTUSIM_ASSIMP "Read mesh files through assimp" ON)
option(RTUSIM_TESTS "Build the tests" OFF)
option(RTUSIM_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A fused multiply-add rounds differently, and reports must match across machines.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)
if(RTUSIM_WERROR)
    add_compile_options(-Werror)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

add_subdirectory(model)
if(RTUSIM_PROGRAM)
    add_subdirectory(sim)
endif()
if(RTUSIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
