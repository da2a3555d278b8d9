#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kafka/client.h"

namespace takens {

// A worker's place in the consumer group. It learns which partitions are the worker's, but fetches and
// commits nothing, so a rebalance never pauses the input, and a slow engine never costs the worker its place.
class Membership {
 public:
  enum class Change : uint8_t {
    kAssigned,
    kRevoked,  // No other worker gets them until the listener has returned.
    kLost,     // Others may have them already.
  };

  using Listener = std::function<void(Change, const std::vector<int>& partitions)>;

  Membership(const KafkaContext& context, Listener listener);

  // Calls the listener. Returns what keeps the worker out of the group, if anything.
  const std::string& Serve(int timeout_ms);
  // Lets the others have the partitions without waiting for the session to time out. Call it last.
  void Leave();

  KafkaClient& client() { return client_; }

 private:
  void Rebalance(rd_kafka_resp_err_t change, const rd_kafka_topic_partition_list_t& list);

  const KafkaContext& context_;
  const Listener listener_;
  bool joined_ = false;
  std::string problem_;
  KafkaClient client_;
};

}  // namespace takens
