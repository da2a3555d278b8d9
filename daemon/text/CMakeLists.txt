find_package(Boost 1.81 REQUIRED CONFIG)
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

takens_library(text
  SOURCES
    calendar.cc duration.cc local_number.cc number.cc printable.cc time_zone.cc timestamp.cc utf8.cc
    chronology.cc column_choice.cc column_name.cc column_search.cc row_splitter.cc table_file.cc table_head.cc
    sensor_check.cc table_layout.cc table_parser.cc time_column.cc time_column_guess.cc value_column.cc
  PRIVATE Boost::headers fmt::fmt ${CCTZ_LIBRARY} ${CSV_LIBRARY})
