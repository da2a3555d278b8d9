takens_library(events
  SOURCES
    anomaly_detector.cc error_tail.cc limit_alarm.cc limit_watch.cc monitor.cc odds_correction.cc overshoots.cc
    runaway.cc sample_paths.cc stale_watch.cc
  PUBLIC takens_cleaning takens_forecast
  PRIVATE takens_text fmt::fmt)
target_compile_options(takens_events PRIVATE -fopenmp-simd)
