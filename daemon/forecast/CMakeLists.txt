takens_library(forecast SOURCES forecaster.cc PUBLIC takens_models)
