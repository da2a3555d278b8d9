takens_library(models SOURCES history.cc PUBLIC takens_archive takens_numerics)
