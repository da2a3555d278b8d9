takens_library(labels SOURCES label_kind.cc label_series.cc turns.cc PUBLIC takens_text)
