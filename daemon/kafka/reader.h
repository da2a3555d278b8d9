#pragma once

#include <string>

#include "kafka/client.h"
#include "transport/wakeup.h"

namespace takens {

// Reads committed records from chosen partitions, at chosen offsets. It is no member of the group.
class KafkaReader {
 public:
  KafkaReader(const KafkaContext& context, const KafkaProperties& defaults);

  // Any thread may call these. Once Remove has returned, Poll gives nothing that was fetched before it.
  void Add(const std::string& topic, const Offsets& offsets);
  void Remove(const std::string& topic, int partition);

  // A record, an error, or null if there is neither in time.
  KafkaRecord Poll(int timeout_ms) { return KafkaRecord(rd_kafka_consumer_poll(client_.get(), timeout_ms)); }
  // Raised when something comes after Poll has given null.
  const Wakeup& wakeup() const { return wakeup_; }
  KafkaClient& client() { return client_; }

 private:
  Wakeup wakeup_;
  KafkaClient client_;
  OwnedQueue queue_;
};

}  // namespace takens
