pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.0)

takens_library(kafka
  SOURCES checkpoint_ledger.cc client.cc membership.cc partition.cc partition_inlet.cc producer.cc reader.cc
    repeat_filter.cc result_reader.cc result_writer.cc sample_writer.cc settings.cc state_batch.cc state_image.cc
    state_log.cc tenure.cc topic_admin.cc topics.cc worker.cc
  PUBLIC takens_config takens_store takens_transport takens_wire PkgConfig::rdkafka
  PRIVATE takens_format1 takens_proto Threads::Threads fmt::fmt)
set_target_properties(takens_kafka PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
