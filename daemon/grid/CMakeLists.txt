takens_library(grid
  SOURCES cadence.cc grid_plan.cc leap_watch.cc opening.cc rate_watch.cc slot_clock.cc time_grid.cc
  PUBLIC takens_settings
  PRIVATE takens_text)
