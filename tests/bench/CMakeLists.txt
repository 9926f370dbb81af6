find_package(embree 4 QUIET)
if(NOT embree_FOUND)
    find_package(embree 3 REQUIRED)
endif()

file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
add_executable(rtusim_bench ${bench_sources} ../support/data.c)
target_include_directories(rtusim_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(rtusim_bench PRIVATE
    RTU_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RTU_EMBREE_MAJOR=${embree_VERSION_MAJOR})
target_link_libraries(rtusim_bench PRIVATE rtusim_parts embree)
