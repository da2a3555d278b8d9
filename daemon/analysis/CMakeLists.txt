takens_library(analysis
  SOURCES alarm_score.cc attractor.cc backtest.cc diagnosis.cc divergence.cc false_neighbours.cc free_runs.cc gridded.cc
    mutual_information.cc naive_forecasts.cc noise_level.cc scorer.cc
  PUBLIC takens_stream
  PRIVATE takens_numerics fmt::fmt)
