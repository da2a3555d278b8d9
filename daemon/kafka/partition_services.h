#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "kafka/partition_inlet.h"

namespace takens {

// What the partitions of one worker share.
struct PartitionServices {
  const KafkaContext& context;
  const int partitions;  // Of the topic.
  const size_t state_batch_bytes;
  Engine& engine;
  CheckpointLedger& ledger;
  KafkaProducer& output;
  PartitionInlet& inlet;
  const std::function<void(const std::string& cause)> fail;  // Ends the worker.

  void Log(int partition, LogLevel level, const std::string& line) const {
    context.log(level, "partition " + std::to_string(partition) + ": " + line);
  }

  // Since the start.
  std::atomic<uint64_t> commits = 0;
  std::atomic<uint64_t> failed_commits = 0;
  std::atomic<uint64_t> checkpoints = 0;
  std::atomic<uint64_t> bytes_saved = 0;
  std::atomic<uint64_t> damaged_records = 0;
  std::atomic<uint64_t> expired_records = 0;
};

}  // namespace takens
