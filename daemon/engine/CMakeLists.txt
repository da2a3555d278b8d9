takens_library(engine
  SOURCES admission.cc backlog.cc directory.cc engine.cc input_buffer.cc intake.cc job_price.cc job_request.cc shard.cc
    snapshot.cc strand.cc tally.cc trainer.cc
  PUBLIC takens_stream Threads::Threads)
