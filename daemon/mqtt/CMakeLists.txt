pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto)

takens_library(mqtt
  SOURCES abandoned_dials.cc client.cc courier.cc outbox.cc publisher.cc quarantine.cc session.cc
    settings.cc subscription.cc topics.cc
  PUBLIC takens_config takens_transport takens_wire
  PRIVATE takens_proto PkgConfig::mosquitto Threads::Threads fmt::fmt)
