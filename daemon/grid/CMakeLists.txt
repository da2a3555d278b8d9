takens_library(grid
  SOURCES
    arrival_queue.cc cadence.cc calendar_marks.cc course.cc covered_times.cc grid_plan.cc opening.cc rate_watch.cc rollback.cc
    slot_clock.cc slotter.cc strays.cc time_grid.cc undo_log.cc waiting_run.cc
  PUBLIC takens_settings
  PRIVATE takens_text)
