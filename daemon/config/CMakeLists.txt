find_package(CLI11 REQUIRED)

takens_library(config
  SOURCES address.cc flags.cc forecast_settings.cc glob_set.cc holidays_file.cc read_file.cc stream_rules.cc words.cc
  PUBLIC takens_stream takens_text
  PRIVATE CLI11::CLI11 fmt::fmt)
