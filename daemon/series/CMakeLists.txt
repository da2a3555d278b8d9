takens_library(series SOURCES calendar_step.cc history.cc PUBLIC takens_archive takens_text)
target_compile_options(takens_series PRIVATE -O3)
