find_package(CLI11 REQUIRED)
pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.0)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)

takens_library(config
  SOURCES address.cc config.cc config_file.cc daemon_settings.cc flags.cc forecast_settings.cc glob_set.cc
    kafka_settings.cc layer.cc mqtt_settings.cc read_file.cc secrets.cc source_settings.cc stream_rules.cc words.cc
  PUBLIC takens_wire
  PRIVATE CLI11::CLI11 PkgConfig::mosquitto PkgConfig::rdkafka PkgConfig::toml PkgConfig::zmq fmt::fmt)
set_target_properties(takens_config PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
