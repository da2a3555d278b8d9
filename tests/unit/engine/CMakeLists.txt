takens_unit_test(engine
  SOURCES directory_test.cc engine_test.cc engine_threads_test.cc trainer_test.cc
  LIBRARIES takens_engine takens_analysis)
