find_package(CLI11 REQUIRED)

takens_library(config
  SOURCES flags.cc forecast_settings.cc words.cc
  PUBLIC takens_stream takens_text
  PRIVATE CLI11::CLI11 fmt::fmt)
