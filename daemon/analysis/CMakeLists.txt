takens_library(analysis
  SOURCES alarm_score.cc attractor.cc backtest.cc diagnosis.cc divergence.cc false_neighbours.cc forecast_after.cc
    free_runs.cc gridded.cc mutual_information.cc noise_level.cc replay.cc rollbacks.cc scorer.cc
  PUBLIC takens_stream
  PRIVATE takens_numerics fmt::fmt)
set_target_properties(takens_analysis PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
