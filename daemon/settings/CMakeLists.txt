takens_library(settings SOURCES settings.cc PUBLIC takens_series PRIVATE takens_text fmt::fmt)
