find_package(Boost 1.81 REQUIRED CONFIG)
find_library(CCTZ_LIBRARY cctz REQUIRED)

takens_library(text
  SOURCES calendar.cc count_pace.cc duration.cc local_clock.cc name_words.cc number.cc printable.cc time_zone.cc
    timestamp.cc utf8.cc
  PRIVATE Boost::headers fmt::fmt ${CCTZ_LIBRARY})
