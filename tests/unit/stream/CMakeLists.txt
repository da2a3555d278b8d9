find_package(Protobuf REQUIRED)

takens_unit_test(stream
  SOURCES
    accuracy_test.cc backfill_test.cc calendar_steps_test.cc calendar_test.cc daily_habits_test.cc
    events_test.cc evolution_test.cc field_faults_test.cc no_loss_test.cc possible_values_test.cc
    raw_limits_test.cc rollback_test.cc settings_test.cc simulation_test.cc stream_test.cc time_grid_test.cc
  LIBRARIES takens_stream takens_text protobuf::libprotobuf)
