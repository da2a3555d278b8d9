find_package(CLI11 REQUIRED)

takens_unit_test(config
  SOURCES address_test.cc config_test.cc source_settings_test.cc
  LIBRARIES takens_config CLI11::CLI11)
