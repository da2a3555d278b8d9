takens_unit_test(engine
  SOURCES backlog_test.cc directory_test.cc engine_test.cc engine_threads_test.cc footprint_test.cc
    overload_test.cc shard_test.cc trainer_test.cc
  LIBRARIES takens_engine takens_analysis)
