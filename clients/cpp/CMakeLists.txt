find_package(Protobuf REQUIRED)
pkg_check_modules(takens_dependencies REQUIRED IMPORTED_TARGET libcurl libzmq)

# It depends on the protocol alone, and on nothing in daemon/.
add_library(takens_client STATIC
  src/api.cc src/connection_copy.cc src/connection_monitor.cc src/link.cc src/outbox.cc src/sender.cc src/subscriber.cc)
add_library(takens::client ALIAS takens_client)
target_include_directories(takens_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(takens_client PUBLIC takens_proto PRIVATE PkgConfig::takens_dependencies)
if(TAKENS_SANITIZE)
  target_link_options(takens_client INTERFACE -fsanitize=${TAKENS_SANITIZE})
endif()
target_compile_features(takens_client PUBLIC cxx_std_20)
set_target_properties(takens_client PROPERTIES EXPORT_NAME client)

include(CMakePackageConfigHelpers)
configure_file(takensConfig.cmake.in takensConfig.cmake @ONLY)
write_basic_package_version_file(takensConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/takens)
install(TARGETS takens_client EXPORT takens)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT takens NAMESPACE takens:: FILE takensTargets.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/takensConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/takensConfigVersion.cmake
  DESTINATION ${package_folder})
