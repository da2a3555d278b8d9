takens_unit_test(text
  SOURCES duration_test.cc number_test.cc printable_test.cc timestamp_test.cc
  LIBRARIES takens_text)
