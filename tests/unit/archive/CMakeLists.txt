find_package(Protobuf REQUIRED)

takens_unit_test(archive SOURCES archive_test.cc LIBRARIES takens_archive protobuf::libprotobuf PkgConfig::XXHASH)
