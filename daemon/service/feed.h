#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include "engine/admission.h"
#include "service/log_throttle.h"
#include "service/overlap.h"
#include "service/retained_messages.h"
#include "service_config/source_settings.h"
#include "settings/settings.h"
#include "transport/inlet_listener.h"
#include "wire/decoder.h"

namespace takens {

namespace v1 {
class SourceStatus;
}

// Of all sources since the start, those that a reload has removed included.
struct FeedTotals {
  std::atomic<uint64_t> messages = 0;
  std::atomic<uint64_t> malformed_messages = 0;
  std::atomic<uint64_t> filtered_samples = 0;
  std::atomic<uint64_t> retained_skipped_samples = 0;
  std::atomic<uint64_t> overflow_dropped_messages = 0;
};

// Where decoded inputs go: to the engine, or into Kafka.
struct Destination {
  std::function<Admission(const Input&)> submit;
  // Optional. It is asked just before, and says why the input is malformed, or nothing. `sensor` is the name
  // that the input came with, which a copy for a further horizon has changed.
  std::function<std::string(const Input&, std::string_view sensor, const PayloadOptions&)> validate;
  // Optional. Whether it has the stream.
  std::function<bool(std::string_view stream)> has;
  // It forecasts the inputs itself, so it needs a copy of each for every further horizon.
  bool forecasts = false;
};

// What all feeds share.
struct FeedContext {
  FeedTotals& totals;
  SensorRegister& sensors;
  Overlap::Failures& failures;
  std::function<bool(std::string_view stream)> holds;  // Whether the stream has the setting `hold`.
  std::function<std::vector<FurtherHorizon>(std::string_view stream)> further_horizons;
};

// Takes one source's messages to their destination: decodes, filters, counts and reports them.
class Feed final : public InletListener {
 public:
  Feed(SourceSettings settings, Overlap overlap, bool connected, Destination destination,
       FeedContext context);

  std::string_view OnMessage(const Delivery& message) override;
  void OnMalformed(std::string_view cause, std::string_view peer) override;
  void OnOverflow(uint64_t messages) override;
  void OnConnected() override;
  void OnNewSession() override;
  void OnDisconnected(std::string_view cause) override;

  // Any thread may call these.
  const SourceSettings& settings() const { return settings_; }
  const Overlap& overlap() const { return overlap_; }
  bool connected() const { return connected_; }
  void Describe(v1::SourceStatus& status) const;

 private:
  void SubmitWithCopies(Input input);
  bool Submit(const Input& input, std::string_view sensor);
  void CountMessage();
  void NoteRefusal(Admission admission, std::string_view stream);

  const SourceSettings settings_;
  const Overlap overlap_;
  const std::string label_;
  const bool is_mqtt_;
  const Destination destination_;
  FeedTotals& totals_;
  SensorRegister& sensors_;
  Overlap::Failures& failures_;
  const decltype(FeedContext::further_horizons) further_horizons_;
  Decoder decoder_;
  RetainedMessages retained_;
  std::string error_;  // With the message in hand.
  std::string disconnection_;

  LogThrottle malformed_log_;
  LogThrottle notice_log_;
  LogThrottle limit_log_;
  LogThrottle connection_log_;
  LogThrottle session_log_;
  std::atomic<bool> connected_;
  std::atomic<uint64_t> messages_ = 0;
  std::atomic<uint64_t> malformed_messages_ = 0;
  mutable std::mutex last_error_mutex_;
  std::string last_error_;
};

}  // namespace takens
