takens_library(format1 SOURCES models.cc upgrade.cc PUBLIC takens_archive PRIVATE PkgConfig::XXHASH)
