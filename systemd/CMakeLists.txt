# Written at install time, since `cmake --install --prefix` may choose another prefix.
install(CODE "
  cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_BINDIR}\" OUTPUT_VARIABLE bin)
  cmake_path(ABSOLUTE_PATH bin)
  file(READ \"${CMAKE_CURRENT_SOURCE_DIR}/takensd.service\" unit)
  string(REPLACE /usr/bin/takensd \"\${bin}/takensd\" unit \"\${unit}\")
  file(WRITE \"${CMAKE_CURRENT_BINARY_DIR}/takensd.service\" \"\${unit}\")")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/takensd.service DESTINATION lib/systemd/system)

# An example, and not the file in /etc, so that installing again never overwrites a user's settings.
install(FILES takensd.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/takens)
