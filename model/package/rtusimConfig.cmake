# find_package(rtusim) gives the target rtusim::rtusim. It is static, so its own libraries come too.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(PkgConfig)
pkg_check_modules(RTUSIM_XXHASH QUIET IMPORTED_TARGET libxxhash)
pkg_check_modules(RTUSIM_INIH QUIET IMPORTED_TARGET inih)

if(RTUSIM_XXHASH_FOUND AND RTUSIM_INIH_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/rtusimTargets.cmake)
else()
    set(rtusim_FOUND FALSE)
    set(rtusim_NOT_FOUND_MESSAGE "rtusim needs the pkg-config packages libxxhash and inih")
endif()
