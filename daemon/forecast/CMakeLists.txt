takens_library(forecast
  SOURCES
    blend.cc calendar_gate.cc calendar_member.cc calibration.cc change_detector.cc combination.cc convex_weights.cc
    ensemble.cc error_ratios.cc forecaster.cc hourly_calibration.cc
    origin_schedule.cc refit_job.cc refit_schedule.cc regime.cc skill_score.cc specialist_selector.cc verification.cc
  PUBLIC takens_models)
target_compile_options(takens_forecast PRIVATE -O3 -fno-math-errno -fopenmp-simd)
set_target_properties(takens_forecast PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
