takens_library(stream SOURCES settings.cc step_choice.cc stream.cc PUBLIC takens_forecast PRIVATE fmt::fmt)
