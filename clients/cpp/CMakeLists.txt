pkg_check_modules(ClientDependencies REQUIRED IMPORTED_TARGET libcurl libzmq)

# It depends on the protocol alone, and on nothing in daemon/.
add_library(takens_client STATIC src/api.cc src/link.cc src/sender.cc src/subscriber.cc)
add_library(takens::client ALIAS takens_client)
target_include_directories(takens_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(takens_client PUBLIC takens_proto PRIVATE PkgConfig::ClientDependencies)
