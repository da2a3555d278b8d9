takens_library(settings SOURCES settings.cc PUBLIC takens_models PRIVATE takens_text fmt::fmt)
