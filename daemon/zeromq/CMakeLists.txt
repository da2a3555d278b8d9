pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)

takens_library(zeromq
  SOURCES authenticator.cc context.cc curve_keys.cc link.cc publisher.cc socket_inlet.cc subscription.cc
  PUBLIC takens_config takens_transport PkgConfig::zmq
  PRIVATE Threads::Threads fmt::fmt)
