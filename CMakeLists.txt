cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug")
endif()

project(takens VERSION 0.2.0 DESCRIPTION "Online forecasts for sensor streams" LANGUAGES CXX)

option(TAKENS_TESTS "Build the tests" OFF)
set(TAKENS_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

# In order of dependency: a folder links only those above it.
add_subdirectory(daemon/text)
add_subdirectory(daemon/labels)
add_subdirectory(daemon/archive)
add_subdirectory(daemon/format1)
add_subdirectory(daemon/numerics)

add_subdirectory(daemon/series)
add_subdirectory(daemon/settings)
add_subdirectory(daemon/calendar)
add_subdirectory(daemon/models)
add_subdirectory(daemon/forecast)
add_subdirectory(daemon/grid)
add_subdirectory(daemon/cleaning)
add_subdirectory(daemon/events)
add_subdirectory(daemon/stream)
add_subdirectory(daemon/analysis)
add_subdirectory(daemon/engine)
add_subdirectory(daemon/store)

add_subdirectory(proto)
add_subdirectory(daemon/wire)
add_subdirectory(daemon/config)
add_subdirectory(daemon/transport)
add_subdirectory(daemon/zeromq)
add_subdirectory(daemon/mqtt)
add_subdirectory(daemon/kafka)
add_subdirectory(clients/web)
add_subdirectory(daemon/http)
add_subdirectory(daemon/service_config)
add_subdirectory(daemon/service)
add_subdirectory(systemd)

add_subdirectory(clients/cpp)
add_subdirectory(clients/table)
add_subdirectory(clients/cli)

add_subdirectory(packaging)
add_subdirectory(tests/bench EXCLUDE_FROM_ALL)

if(TAKENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
