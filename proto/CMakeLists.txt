find_package(Protobuf REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/takens/v1/takens.pb)
add_custom_command(
  OUTPUT ${generated}.cc ${generated}.h
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out ${CMAKE_CURRENT_BINARY_DIR} takens/v1/takens.proto
  DEPENDS takens/v1/takens.proto)

add_library(takens_proto STATIC ${generated}.cc)
set_target_properties(takens_proto PROPERTIES UNITY_BUILD OFF EXPORT_NAME proto)
target_include_directories(takens_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(takens_proto PUBLIC protobuf::libprotobuf)

install(TARGETS takens_proto EXPORT takens INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES takens/v1/takens.proto ${generated}.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/takens/v1)
