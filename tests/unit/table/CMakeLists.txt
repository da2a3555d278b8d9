takens_unit_test(table
  SOURCES local_number_test.cc table_layout_test.cc table_pipe_test.cc table_sensors_test.cc table_times_test.cc table_values_test.cc
  LIBRARIES takens_table)
