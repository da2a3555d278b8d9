takens_unit_test(service SOURCES log_throttle_test.cc machine_test.cc overlap_test.cc receiver_test.cc
  LIBRARIES takens_service takens_proto)
