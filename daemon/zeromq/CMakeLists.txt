pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)

takens_library(zeromq
  SOURCES authenticator.cc context.cc inlet.cc link.cc publisher.cc receiver.cc subscription.cc
  PRIVATE takens_text PkgConfig::zmq Threads::Threads fmt::fmt)
