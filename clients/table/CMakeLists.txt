find_library(CSV_LIBRARY csv REQUIRED)

takens_library(table
  SOURCES chronology.cc column_choice.cc column_name.cc column_search.cc local_number.cc row_splitter.cc
    sensor_check.cc table_body.cc table_file.cc table_head.cc table_layout.cc table_parser.cc time_column.cc
    time_column_guess.cc value_column.cc
  PUBLIC takens_labels takens_text
  PRIVATE fmt::fmt ${CSV_LIBRARY})
set_target_properties(takens_table PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
