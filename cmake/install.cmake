# Every installed file finds the others by relative paths, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/kiln")

install(TARGETS kiln kiln_static kiln-hiprtc kiln_cli EXPORT kiln
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS kiln-worker EXPORT kiln DESTINATION "${CMAKE_INSTALL_LIBDIR}/kiln")
install(DIRECTORY include/kiln TYPE INCLUDE)
install(FILES docs/kiln.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES tools/cli/completion.bash RENAME kiln
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES LICENSE RENAME copyright DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}" FILES_MATCHING PATTERN "*.md"
        PATTERN "*.svg")

write_basic_package_version_file(kiln-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT kiln NAMESPACE kiln:: FILE kiln-targets.cmake DESTINATION "${package_folder}")
install(DIRECTORY cmake/package/ DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/kiln-config-version.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN needed_libraries " " private_libraries)
configure_file(cmake/kiln.pc.in kiln.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/kiln.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The kiln project")
  set(CPACK_PACKAGE_DESCRIPTION "The library, its headers, and the kiln tool.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # A machine that only uses packs needs no toolchain.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libamdhip64-dev, libamd-comgr-dev")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_SOURCE_DIR}/cmake/triggers")
  include(CPack)
endif()
