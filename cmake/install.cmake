# Installs the command, the shared library with its headers, and the files that find_package(carom) reads.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/carom)
install(TARGETS carom_cli)
install(TARGETS carom EXPORT carom_targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/carom TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
# The library keeps its dependencies to itself, so its targets are all that a user's project needs.
install(EXPORT carom_targets NAMESPACE carom:: FILE carom-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(carom-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/carom-config-version.cmake DESTINATION ${package_dir})
