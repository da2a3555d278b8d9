find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(unit/text)
add_subdirectory(unit/archive)
add_subdirectory(unit/wire)
add_subdirectory(unit/config)
add_subdirectory(unit/service)
