# Installs the unit, pointed at the installed program and settings.

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
cmake_path(ABSOLUTE_PATH bin BASE_DIRECTORY "${prefix}")
if(prefix STREQUAL "/usr")
  cmake_path(ABSOLUTE_PATH etc BASE_DIRECTORY /)
else()
  cmake_path(ABSOLUTE_PATH etc BASE_DIRECTORY "${prefix}")
endif()

file(READ "${source}/takensd.service" unit)
string(REPLACE /usr/bin/takensd "${bin}/takensd" unit "${unit}")
string(REPLACE " /etc/takens/" " ${etc}/takens/" unit "${unit}")
file(WRITE "${scratch}/takensd.service" "${unit}")
file(INSTALL "${scratch}/takensd.service" DESTINATION "${prefix}/lib/systemd/system")

# Installing again never overwrites a user's settings.
if(NOT EXISTS "$ENV{DESTDIR}${etc}/takens/takensd.toml")
  file(INSTALL "${source}/takensd.toml" DESTINATION "${etc}/takens")
endif()
