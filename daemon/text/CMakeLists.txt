find_library(CCTZ_LIBRARY cctz REQUIRED)

takens_library(text
  SOURCES calendar.cc duration.cc number.cc printable.cc time_zone.cc timestamp.cc
  PRIVATE fmt::fmt ${CCTZ_LIBRARY})
