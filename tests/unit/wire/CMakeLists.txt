takens_unit_test(wire
  SOURCES decoder_test.cc encoder_test.cc json_test.cc live_times_test.cc sample_clock_test.cc sensor_router_test.cc
  LIBRARIES takens_proto takens_wire)
