# Man pages and shell completion, made from the programs' own --help.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(share ${CMAKE_CURRENT_BINARY_DIR}/share)
add_custom_command(
  OUTPUT ${share}/man/man1/takens.1.gz
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/manual/generate.py $<TARGET_FILE_DIR:takens> ${share}
  DEPENDS takens takensd manual/completion.py manual/generate.py manual/help_text.py manual/man_page.py
  COMMENT "Generating man pages and shell completion")
add_custom_target(manual ALL DEPENDS ${share}/man/man1/takens.1.gz)

install(DIRECTORY ${share}/ DESTINATION ${CMAKE_INSTALL_DATADIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC OPTIONAL)
install(FILES debian/copyright TYPE DOC)
# These are compiled in, and their licences ask that their notices go along.
foreach(package cppzmq-dev libcli11-dev libeigen3-dev libjs-dygraphs)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${package} OPTIONAL)
endforeach()

# `cpack -G DEB` packs for /usr, whatever prefix the build has. DESTDIR keeps the staging folder out of the unit.
set(CPACK_GENERATOR DEB)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The Takens project <takens@localhost>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "\
takensd subscribes to scalar sensor streams, trains models on each as it goes,
and publishes forecasts with bands and early alarms. The takens command sends,
watches and backtests.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The unit reloads with procps' kill, and --timezone reads tzdata.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "procps, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
# For programs that use the C++ client.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcurl4-openssl-dev, libprotobuf-dev, libzmq3-dev, pkg-config")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
include(CPack)
