takens_unit_test(text
  SOURCES duration_test.cc number_test.cc printable_test.cc table_layout_test.cc table_pipe_test.cc table_times_test.cc
    table_values_test.cc timestamp_test.cc
  LIBRARIES takens_text)
