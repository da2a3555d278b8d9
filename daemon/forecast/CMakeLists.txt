takens_library(forecast
  SOURCES
    blend.cc blend_serving.cc calibration.cc committee.cc committee_forecasts.cc experience.cc forecaster.cc
    refit_job.cc refit_schedule.cc regime.cc roster.cc specialists.cc track_record.cc
  PUBLIC takens_models)
target_compile_options(takens_forecast PRIVATE -O3 -fno-math-errno -fopenmp-simd)
