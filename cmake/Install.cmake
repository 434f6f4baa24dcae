# What `cmake --install` and CPack take. The program holds all that it needs, so the folder can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Libraries from a site's modules or conda are then found with no module loaded.
set_target_properties(halocell halocell_api PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS halocell)
install(TARGETS halocell_api EXPORT halocell INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/halocell TYPE INCLUDE)
install(FILES cli/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME halocell)

# They keep their places, so that the manual's links hold.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE environment.yml TYPE DOC)
install(DIRECTORY docs examples packaging TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY rules/library DESTINATION ${CMAKE_INSTALL_DOCDIR}/rules)
install(DIRECTORY include/halocell DESTINATION ${CMAKE_INSTALL_DOCDIR}/include)
install(FILES model/profiles/h100.json DESTINATION ${CMAKE_INSTALL_DOCDIR}/model/profiles)
install(FILES kernels/common/templates/word_draws.hpp DESTINATION ${CMAKE_INSTALL_DOCDIR}/kernels/common/templates)
install(DIRECTORY jobs/examples jobs/sites DESTINATION ${CMAKE_INSTALL_DOCDIR}/jobs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/halocell)
write_basic_package_version_file(halocell-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/halocell-config.cmake.in halocell-config.cmake @ONLY)
install(EXPORT halocell NAMESPACE halocell:: FILE halocell-targets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/halocell-config.cmake ${PROJECT_BINARY_DIR}/halocell-config-version.cmake
  DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The halocell authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cellular automata on GPUs and clusters, with a forecast of the runtime")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A rule is compiled when it is first used.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | clang")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mpi-default-bin, netcdf-bin")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mpi-default-dev, golly, ffmpeg, python3-h5py")
include(CPack)
