pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

takens_library(service_config
  SOURCES config.cc config_file.cc daemon_settings.cc layer.cc secrets.cc shared_password.cc source_settings.cc
  PUBLIC takens_http takens_kafka takens_mqtt takens_zeromq
  PRIVATE PkgConfig::toml fmt::fmt)
