#pragma once

#include <atomic>
#include <optional>

#include "kafka/result_reader.h"
#include "kafka/sample_writer.h"
#include "service/service.h"
#include "service/sources.h"

namespace takens {

// The daemon's sockets and subscriptions, with Kafka where its engine would be.
class Bridge final : public Service {
 public:
  explicit Bridge(Config config);
  ~Bridge() override { stopping_ = true; }

  bool Start(const std::function<bool()>& interrupted) override;
  bool MadeProgress() override;
  void Stop() override;

 private:
  void Reconfigure(const Config& config) override;
  void WaitForRoom();
  void WatchDeliveries();

  const KafkaContext kafka_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> reading_ = true;
  uint64_t delivered_ = 0;  // At the previous check.
  bool stalled_ = false;
  bool was_waiting_ = false;

  // Each uses only those above it, and they stop in reverse.
  std::optional<KafkaProducer> producer_;
  std::optional<SampleWriter> samples_;
  std::optional<ResultReader> results_;
  Sources sources_;
  std::optional<Receiver> receiver_;
};

}  // namespace takens
