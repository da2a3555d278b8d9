takens_library(grid
  SOURCES
    cadence.cc grid_plan.cc guess_list.cc opening.cc rate_watch.cc slot_clock.cc slotter.cc strays.cc time_grid.cc
    undo_log.cc waiting_run.cc
  PUBLIC takens_settings
  PRIVATE takens_text)
