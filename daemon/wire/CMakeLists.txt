find_package(Boost 1.81 REQUIRED CONFIG GLOBAL COMPONENTS json)

takens_library(wire
  SOURCES array_reader.cc count_units.cc decoded_batch.cc decoder.cc encoder.cc forecast_rows.cc json.cc
    json_labels.cc json_outline.cc json_picker.cc json_reader.cc label_watch.cc local_times.cc messages.cc
    point_times.cc protobuf_reader.cc sample_clock.cc sensor_register.cc sensor_router.cc stream_namer.cc
    text_reader.cc
  PUBLIC takens_engine takens_labels takens_text Boost::headers
  PRIVATE takens_proto Boost::json fmt::fmt)
set_target_properties(takens_wire PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
