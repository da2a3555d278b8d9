#include "service/bridge.h"

#include <spdlog/spdlog.h>

#include "service/logging.h"
#include "service/signals.h"

namespace takens {

Bridge::Bridge(Config config)
    : Service(std::move(config)),
      kafka_{config_.daemon.startup.kafka, MakeThrottledLog()},
      sources_(zeromq_, {.submit = [this](const Input& input) { return samples_->Submit(input); }}) {}

bool Bridge::Start(const std::function<bool()>& interrupted) {
  const Cancellation cancellation(interrupted);
  output_.Configure(config_);
  try {
    const Topics topics = PrepareTopics(kafka_, /*with_state=*/false, cancellation);
    samples_.emplace(kafka_.settings, producer_.emplace(kafka_, topics.input.batch_bytes),
                     topics.input.batch_bytes);
    if (output_.enabled())
      results_.emplace(kafka_, topics, cancellation, std::bind_front(&Output::Relay, &output_));
  } catch (const Cancelled&) {
    return false;
  }
  const auto tick = [this] {
    output_.Tick();
    sources_.Save();
    reading_ = true;
  };
  receiver_.emplace(sources_.Configure(config_), Receiver::Hooks{[this] { WaitForRoom(); }, tick});
  AnnounceReady("takens bridge " TAKENS_VERSION, sources_.ingest_endpoint(), "");
  return true;
}

void Bridge::Reconfigure(const Config& config) {
  if (config.mqtt_output && !results_)
    throw ConfigError("only a restart can give this bridge its first output");
  receiver_->SetRoutes(sources_.Configure(config));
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
  sources_.LeaveBrokers();
  receiver_->Finish(750ms);
  receiver_->Wait(2s);
  try {
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    producer_->Settle(Cancellation([&] { return std::chrono::steady_clock::now() >= deadline; }));
  } catch (const Cancelled&) {
    throw KafkaError(fmt::format("{} messages have not reached Kafka, and may be lost: {}",
                                 producer_->status().waiting, producer_->WhyUnreachable()));
  }
  const KafkaProducer::Status status = producer_->status();
  if (status.broken) throw KafkaError(status.problem);
  if (const uint64_t lost = status.failed + status.oversized; lost > 0)
    throw KafkaError(fmt::format("Kafka refused {} messages", lost));
}

}  // namespace takens
