takens_library(cleaning
  SOURCES counter_differencer.cc glitch_screen.cc learned_bound.cc resample.cc reset_schedule.cc slot_list.cc slot_series.cc
  PUBLIC takens_grid)
