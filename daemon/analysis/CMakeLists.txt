takens_library(analysis SOURCES alarm_score.cc backtest.cc scorer.cc PUBLIC takens_stream PRIVATE fmt::fmt)
