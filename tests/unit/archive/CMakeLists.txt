takens_unit_test(archive SOURCES archive_test.cc LIBRARIES takens_archive)
