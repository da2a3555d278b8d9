takens_library(stream
  SOURCES backfill.cc describe.cc history_writer.cc pipeline.cc reading_forecast.cc standbys.cc stream.cc stream_parts.cc
  PUBLIC takens_events
  PRIVATE takens_text fmt::fmt)
