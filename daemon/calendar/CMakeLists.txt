takens_library(calendar
  SOURCES calendar.cc day_record.cc departures.cc profile_clock.cc week_profile.cc
  PUBLIC takens_series)
target_compile_options(takens_calendar PRIVATE -O3 -fno-math-errno)
