pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)

# Everything but main(), so that the tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(rtusim_parts STATIC ${sources})
target_include_directories(rtusim_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rtusim_parts
    PUBLIC librtusim PkgConfig::JANSSON PkgConfig::PNG PkgConfig::RTUSIM_XXHASH m)

if(RTUSIM_ASSIMP)
    pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)
    target_compile_definitions(rtusim_parts PUBLIC RTU_HAVE_ASSIMP)
    target_link_libraries(rtusim_parts PRIVATE PkgConfig::ASSIMP)
endif()

add_executable(rtusim cli/main.c)
target_link_libraries(rtusim PRIVATE rtusim_parts)

install(TARGETS rtusim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/traces DESTINATION ${CMAKE_INSTALL_DATADIR}/rtusim)
install(FILES ${PROJECT_SOURCE_DIR}/docs/rtusim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
