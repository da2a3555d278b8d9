find_package(Boost 1.81 REQUIRED CONFIG)

takens_library(http
  SOURCES api.cc server.cc
  PUBLIC takens_config takens_engine
  PRIVATE takens_proto Boost::headers Threads::Threads fmt::fmt)
# Beast takes long to compile, and nothing in it is on the path of a sample.
target_compile_options(takens_http PRIVATE -O1)
set_target_properties(takens_http PROPERTIES UNITY_BUILD OFF)
