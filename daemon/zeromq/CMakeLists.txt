pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)

takens_library(zeromq
  SOURCES authenticator.cc context.cc curve_keys.cc host_lookup.cc ingest_socket.cc link.cc monitor.cc peer.cc
    peer_table.cc probe.cc publisher.cc queue_budget.cc socket_inlet.cc subscription.cc
  PUBLIC takens_config takens_transport PkgConfig::zmq
  PRIVATE Threads::Threads fmt::fmt)
