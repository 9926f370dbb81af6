pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support
    PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/model)
target_compile_definitions(test_support PUBLIC
    RTU_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RTU_PROGRAM="${PROJECT_BINARY_DIR}/rtusim")
target_link_libraries(test_support
    PUBLIC rtusim_parts librtusim PkgConfig::CRITERION Threads::Threads)

# One test program for each folder of unit/, and one for replay/. scripts/test reads skips from TAP.
file(GLOB test_sources CONFIGURE_DEPENDS unit/*/*.c replay/*.c)
foreach(source ${test_sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    if(NOT TARGET test_${name})
        add_executable(test_${name})
        target_link_libraries(test_${name} PRIVATE test_support)
        add_dependencies(test_${name} rtusim)
        add_test(NAME ${name} COMMAND test_${name} --tap=${name}.tap)
        set_tests_properties(${name} PROPERTIES TIMEOUT 600)
    endif()
    target_sources(test_${name} PRIVATE ${source})
endforeach()

add_executable(two_devices races/two_devices.c bench/measure.c bench/props.c bench/simulator.c)
target_include_directories(two_devices PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(two_devices PRIVATE rtusim_parts Threads::Threads)

add_executable(silicon_predict silicon/cases.c silicon/predict.c silicon/predict_main.c)
target_link_libraries(silicon_predict PRIVATE test_support)

pkg_check_modules(DIRECTX QUIET DirectX-Headers>=1.606)
if(DIRECTX_FOUND)
    target_include_directories(test_api SYSTEM PRIVATE ${DIRECTX_INCLUDE_DIRS})
    target_compile_definitions(test_api PRIVATE RTU_HAVE_D3D12)

    set(recorder_source ${PROJECT_BINARY_DIR}/recorder/rtusim_recorder.c)
    set_source_files_properties(${recorder_source} PROPERTIES GENERATED ON)
    add_executable(recorder_engine recorder/engine.c ${recorder_source})
    add_dependencies(recorder_engine recorder_pair)
    target_include_directories(recorder_engine PRIVATE ${PROJECT_SOURCE_DIR}/sim/record)
    target_include_directories(recorder_engine SYSTEM PRIVATE ${DIRECTX_INCLUDE_DIRS})
    target_link_libraries(recorder_engine PRIVATE PkgConfig::RTUSIM_XXHASH Threads::Threads)
    add_dependencies(test_replay recorder_engine)
    target_compile_definitions(test_replay
        PRIVATE RTU_RECORDER_ENGINE="$<TARGET_FILE:recorder_engine>")
endif()
