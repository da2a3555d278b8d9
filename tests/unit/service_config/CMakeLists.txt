find_package(CLI11 REQUIRED)

takens_unit_test(service_config
  SOURCES config_test.cc source_settings_test.cc
  LIBRARIES takens_service_config CLI11::CLI11)
