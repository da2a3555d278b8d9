find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)

takens_library(http
  SOURCES api.cc connection.cc daemon_metrics.cc dashboard.cc event_log.cc row_table.cc server.cc stream_metrics.cc
    target.cc
  PUBLIC takens_config takens_engine
  PRIVATE takens_proto takens_transport takens_web Boost::url Threads::Threads fmt::fmt)
# Beast takes long to compile, and nothing in it is on the path of a sample.
target_compile_options(takens_http PRIVATE -O1)
