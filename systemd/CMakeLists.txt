install(FILES alerts.yml takensd.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/takens)

# The paths are settled at install time, since `cmake --install --prefix` may choose another prefix.
install(CODE "
  set(source \"${CMAKE_CURRENT_SOURCE_DIR}\")
  set(scratch \"${CMAKE_CURRENT_BINARY_DIR}\")
  set(bin \"${CMAKE_INSTALL_BINDIR}\")
  set(etc \"${CMAKE_INSTALL_SYSCONFDIR}\")")
install(SCRIPT install_unit.cmake)
