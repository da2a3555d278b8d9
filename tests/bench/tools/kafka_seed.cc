// kafka_seed STATE.db BROKERS GROUP: makes a group's topics, and puts the streams of STATE.db in its state
// topic.

#include <cstdio>
#include <future>

#include "kafka/state_log.h"
#include "kafka/topics.h"
#include "saved_streams.h"

namespace takens {
namespace {

void Seed(const char* path, KafkaSettings settings) {
  Complete(settings);
  const KafkaContext context{settings, [](LogLevel, const std::string&) {}};
  const Cancellation cancellation([] { return false; });
  const Topics topics = PrepareTopics(context, /*with_state=*/true, cancellation);
  const int partitions = topics.input.partitions;

  std::vector<StateBatch> batches(partitions);
  for (Snapshot& snapshot : bench::ReadSavedStreams(path)) {
    const std::string stream = snapshot.stream;
    StateBatch& batch = batches[rd_kafka_msg_partitioner_murmur2(nullptr, stream.data(), stream.size(),
                                                                 partitions, nullptr, nullptr)];
    snapshot.position = 0;
    batch.PutHead(stream, batch.PutChunks(std::move(snapshot)));
  }
  std::vector<std::future<void>> writes(partitions);
  for (int partition = 0; partition < partitions; ++partition) {
    writes[partition] = std::async(std::launch::async, [&, partition] {
      StateLog log(context, partition, topics.state.batch_bytes, cancellation);
      log.TakeOver();
      log.Commit(batches[partition], std::nullopt);
    });
  }
  for (std::future<void>& write : writes) write.get();
}

}  // namespace
}  // namespace takens

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: kafka_seed STATE.db BROKERS GROUP");
  takens::Seed(argv[1], {.brokers = argv[2], .group = argv[3]});
} catch (const std::exception& error) {
  std::fprintf(stderr, "kafka_seed: %s\n", error.what());
  return 1;
}
