takens_library(stream
  SOURCES
    cadence.cc grid_plan.cc opening.cc rate_watch.cc slot_clock.cc time_grid.cc time_grid_setup.cc
    time_grid_strangers.cc
    glitch_screen.cc odometer.cc resample.cc slot_series.cc slot_series_setup.cc
    anomaly_detector.cc change_detector.cc error_tail.cc futures.cc limit_alarm.cc monitor.cc runaway.cc
    odds_correction.cc stale_watch.cc
    backfill.cc pipeline.cc pipeline_changes.cc pipeline_learning.cc pipeline_report.cc settings.cc
    stream.cc
  PUBLIC takens_forecast
  PRIVATE takens_text fmt::fmt)
target_compile_options(takens_stream PRIVATE -fopenmp-simd)

# A sample crosses most of these files, and one unit lets the compiler inline along its way.
set_target_properties(takens_stream PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
