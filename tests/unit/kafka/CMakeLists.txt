takens_unit_test(kafka
  SOURCES checkpoint_ledger_test.cc repeat_filter_test.cc state_records_test.cc
  LIBRARIES takens_kafka PkgConfig::XXHASH)
