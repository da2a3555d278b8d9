find_package(Protobuf REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash>=0.8)

takens_library(archive SOURCES archive.cc envelope.cc PRIVATE fmt::fmt protobuf::libprotobuf PkgConfig::XXHASH)
target_compile_definitions(takens_archive PRIVATE
  TAKENS_VERSION_MAJOR=${PROJECT_VERSION_MAJOR} TAKENS_VERSION_MINOR=${PROJECT_VERSION_MINOR})
