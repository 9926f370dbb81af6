# Installs the library with its headers, CMake package and pkg-config file. The tree can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/rtusim)

install(TARGETS librtusim EXPORT rtusimTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/rtusim TYPE INCLUDE)

install(EXPORT rtusimTargets NAMESPACE rtusim:: DESTINATION ${package_dir})
write_basic_package_version_file(rtusimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES package/rtusimConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/rtusimConfigVersion.cmake
    DESTINATION ${package_dir})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(package/rtusim.pc.in rtusim.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rtusim.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
