#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "kafka/client.h"

namespace takens {

// Sends keyed records, in order for each key, and tries for as long as the brokers are away. Any thread may
// use it.
class KafkaProducer {
 public:
  struct Status {
    uint64_t delivered = 0;
    uint64_t oversized = 0;  // No retry would help these.
    uint64_t failed = 0;     // Refused for any other reason.
    uint64_t waiting = 0;
    std::string problem;  // The latest refusal, for a while.
    bool broken = false;  // It will never deliver again.
  };

  // `batch_bytes` is the least of its topics'.
  KafkaProducer(const KafkaContext& context, size_t batch_bytes);

  // Call it before any thread sends.
  rd_kafka_topic_t* Topic(const std::string& name) { return client_.Topic(name); }
  // Never blocks. While it is congested, the caller should take no more input.
  void Send(rd_kafka_topic_t* topic, std::string_view key, std::string_view value);
  bool congested() const { return waiting_bytes_.load(std::memory_order_relaxed) > kMostWaitingBytes; }

  // Waits until each record sent before the call has been delivered or refused. Unlike librdkafka's flush, it
  // ends while others go on sending.
  void Settle(const Cancellation& cancellation);
  Status status() const;
  std::string WhyUnreachable() const { return client_.WhyUnreachable("it does not answer"); }

 private:
  static constexpr size_t kMostWaitingBytes = 64 << 20;

  void Account(rd_kafka_topic_t* topic, uint64_t round, size_t bytes, rd_kafka_resp_err_t error);

  const KafkaContext& context_;
  std::atomic<size_t> waiting_bytes_ = 0;

  mutable std::mutex mutex_;
  // Each Settle starts a new round. These count the records that still wait, from `first_round_` on.
  std::deque<uint64_t> rounds_ = {0};
  uint64_t first_round_ = 0;
  Status status_;
  std::chrono::steady_clock::time_point problem_until_;

  KafkaClient client_;
  std::jthread thread_;  // Serves the delivery reports. Last, so that it ends first.
};

}  // namespace takens
