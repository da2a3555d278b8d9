takens_library(series SOURCES history.cc PUBLIC takens_archive)
target_compile_options(takens_series PRIVATE -O3)
