#include "service/bridge.h"

#include <spdlog/spdlog.h>

#include "service/logging.h"
#include "service/signals.h"

namespace takens {

Bridge::Bridge(Config config)
    : config_(std::move(config)),
      kafka_{config_.daemon.startup.kafka, MakeThrottledLog()},
      sockets_(config_),
      output_(sockets_.context(), config_),
      sources_(sockets_.context(),
               {.submit = [this](const Input& input) { return samples_->Submit(input); }}) {}

bool Bridge::Start(const std::function<bool()>& interrupted) {
  const Patience patience([&] { return !interrupted(); });
  output_.Configure(config_);
  try {
    const PartitionCounts counts = PrepareTopics(kafka_, /*with_state=*/false, patience);
    samples_.emplace(kafka_.settings, producer_.emplace(kafka_));
    if (output_.enabled())
      results_.emplace(kafka_, counts, patience, std::bind_front(&Output::Relay, &output_));
  } catch (const GaveUp&) {
    return false;
  }
  const auto tick = [this] {
    output_.Tick();
    reading_ = true;
  };
  receiver_.emplace(sources_.Configure(config_), Receiver::Hooks{[this] { WaitForRoom(); }, tick});
  AnnounceReady("takens bridge " TAKENS_VERSION, config_, sources_.ingest_endpoint(), output_.endpoint(), "");
  return true;
}

void Bridge::Reload(Config config) {
  const std::string ignored = KeepStartupSettings(config_, config);
  if (config.mqtt_output && !results_)
    throw ConfigError("only a restart can give this bridge its first output");
  receiver_->SetRoutes(sources_.Configure(config));
  sockets_.Configure(config);
  output_.Configure(config);
  SetLogLevel(config.daemon.log_level);
  config_ = std::move(config);
  if (!ignored.empty()) spdlog::warn("only a restart can change {}", ignored);
}

void Bridge::WaitForRoom() {
  for (; producer_->congested() && !stopping_; reading_ = true) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

bool Bridge::MadeProgress() {
  WatchDeliveries();
  return reading_.exchange(false);
}

void Bridge::WatchDeliveries() {
  const KafkaProducer::Status status = producer_->status();
  if (status.broken) Signals::AskToStop();
  const bool stalled = std::exchange(was_waiting_, status.waiting > 0) && status.delivered == delivered_;
  delivered_ = status.delivered;
  if (std::exchange(stalled_, stalled) == stalled) return;
  if (!stalled) return spdlog::info("Kafka takes samples again");
  spdlog::warn("samples are waiting for Kafka: {}", producer_->WhyUnreachable());
}

void Bridge::Stop() {
  using namespace std::chrono_literals;
  stopping_ = true;
  receiver_->Finish(750ms);
  receiver_->Wait(2s);
  try {
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    producer_->Settle(Patience([&] { return std::chrono::steady_clock::now() < deadline; }));
  } catch (const GaveUp&) {
    throw KafkaError(fmt::format("{} messages have not reached Kafka, and may be lost: {}",
                                 producer_->status().waiting, producer_->WhyUnreachable()));
  }
  const KafkaProducer::Status status = producer_->status();
  if (status.broken) throw KafkaError(status.problem);
  if (const uint64_t lost = status.failed + status.oversized; lost > 0)
    throw KafkaError(fmt::format("Kafka refused {} messages", lost));
}

}  // namespace takens
