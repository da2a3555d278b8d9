#pragma once

#include <optional>
#include <string>

#include "kafka/client.h"
#include "kafka/state_image.h"

namespace takens {

// One partition of the state topic, for one term of ownership.
//
// Every owner writes under the same transactional id, so the broker refuses all but the latest to have called
// TakeOver, and aborts what an earlier one left half written. Whoever can commit has therefore read all that
// was committed before, whatever the group believes about who owns the partition.
//
// Each call throws KafkaError or Cancelled, and then the log is fit only to be destroyed.
class StateLog {
 public:
  StateLog(const KafkaContext& context, int partition, size_t batch_bytes, const Cancellation& cancellation);

  // Fences the former owners, and returns all that they committed.
  StateImage TakeOver();
  // All or nothing. `input_offset` becomes the group's offset, which only Kafka's own tools read.
  void Commit(const StateBatch& batch, std::optional<int64_t> input_offset);

  KafkaClient& client() { return client_; }

 private:
  void Finish(rd_kafka_error_t* (*step)(rd_kafka_t*, int timeout_ms), std::string_view what);

  const KafkaContext& context_;
  const int partition_;
  const Cancellation& cancellation_;
  KafkaClient client_;
};

}  // namespace takens
