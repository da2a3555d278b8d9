#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "kafka/membership.h"
#include "kafka/partition.h"
#include "kafka/result_writer.h"
#include "kafka/topics.h"

namespace takens {

namespace v1 {
class DaemonStatus;
}

// One member of the group: a transport and a store for an engine whose streams follow the partitions.
//
//   KafkaWorker worker(context, ledger, engine, ...);  // The ledger is the engine's Recorder.
//   ... have the sink write to worker.results(), and the receiver read worker.inlet() ...
//   worker.Join();
//   ...
//   worker.Leave();
//   engine.Stop();
class KafkaWorker {
 public:
  // Prepares the topics, and throws as PrepareTopics does. `on_failure` is called, from any thread, when the
  // worker cannot go on.
  KafkaWorker(KafkaContext context, CheckpointLedger& ledger, Engine& engine,
              const Cancellation& cancellation, std::function<void(const std::string& cause)> on_failure);

  void Join();
  // Checkpoints every stream, if the brokers are there, and drops them all.
  void Leave() { thread_ = {}; }

  ResultWriter& results() { return results_; }
  const std::shared_ptr<PartitionInlet>& inlet() { return inlet_; }
  // Any thread may call this.
  void Describe(v1::DaemonStatus& status) const;

 private:
  void Run(const std::stop_token& stop);
  void Rebalance(Membership::Change change, const std::vector<int>& numbers);
  void Release(const std::vector<int>& numbers, bool save);
  // Asks where the partitions end, which also shows whether the brokers are there.
  void Probe();
  std::vector<int> OwnedPartitions() const;

  const KafkaContext context_;
  const Topics topics_;
  const int partition_count_ = topics_.input.partitions;
  KafkaProducer output_;
  ResultWriter results_;
  std::shared_ptr<PartitionInlet> inlet_;
  PartitionServices services_;
  std::optional<Membership> membership_;

  // The thread's.
  bool leaving_ = false;
  int probes_ = 0;
  int failed_probes_ = 0;  // In a row.

  mutable std::mutex mutex_;  // For changing these, and for reading them on other threads.
  std::map<int, std::unique_ptr<Partition>> partitions_;
  std::string outage_;
  std::string group_problem_;

  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace takens
