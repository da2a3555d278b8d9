takens_library(analysis SOURCES backtest.cc PUBLIC takens_stream PRIVATE fmt::fmt)
