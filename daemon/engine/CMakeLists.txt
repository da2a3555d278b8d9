takens_library(engine
  SOURCES admission.cc backlog.cc directory.cc engine.cc engine_clock.cc input_buffer.cc intake.cc job_price.cc
    shard.cc snapshot.cc strand.cc trainer.cc
  PUBLIC takens_stream Threads::Threads)
