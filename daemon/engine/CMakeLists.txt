takens_library(engine
  SOURCES admission.cc backlog.cc capacity.cc directory.cc engine.cc engine_clock.cc footprint.cc input_buffer.cc
    intake.cc job_price.cc pager.cc residency.cc shard.cc snapshot.cc strand.cc sweep.cc trainer.cc
  PUBLIC takens_stream Threads::Threads)
