takens_library(archive SOURCES archive.cc)
