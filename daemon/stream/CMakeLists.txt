takens_library(stream
  SOURCES backfill.cc describe.cc history_writer.cc notices.cc pipeline.cc place_gathered_rows.cc
    place_rows.cc reading_forecast.cc standbys.cc stream.cc stream_parts.cc
  PUBLIC takens_events
  PRIVATE takens_text fmt::fmt)
