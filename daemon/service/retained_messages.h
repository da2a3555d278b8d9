#pragma once

#include <functional>
#include <string_view>

#include "engine/input.h"
#include "transport/inlet_listener.h"
#include "wire/payload_options.h"
#include "wire/recent_map.h"
#include "wire/sensor_register.h"

namespace takens {

// Decides what a message that a broker had kept, and gives at each subscription, is worth to its stream.
class RetainedMessages {
 public:
  // `holds` says whether a stream's sensor reports only on change.
  RetainedMessages(const PayloadOptions& options, SensorRegister& sensors,
                   std::function<bool(std::string_view)> holds)
      : stamps_(options.stamp || options.sample_rate_hz.has_value()),
        sensors_(sensors),
        holds_(std::move(holds)) {}

  // Returns false if the input is to be left out. It may then point into `message`.
  bool Fit(Input& input, const Delivery& message);
  // For every other message.
  void NoteLive(std::string_view stream, const Delivery& message);
  void EndConnection() { ++connection_; }

 private:
  struct Heard {
    uint64_t retained = 0;    // The hash of what the broker keeps, while that is the stream's latest message.
    uint64_t connection = 0;  // Which brought the latest message that was not given on subscribing.
  };

  bool IsOutdated(std::string_view stream, uint64_t hash);
  void NoteOutdated(std::string_view stream, uint64_t hash);
  void NoteRetained(std::string_view stream, uint64_t hash);

  const bool stamps_;
  SensorRegister& sensors_;
  const std::function<bool(std::string_view)> holds_;
  uint64_t connection_ = 1;
  RecentMap<Heard> heard_;
  RecentMap<size_t> seen_;  // A hash of each stream's latest message with times.
};

}  // namespace takens
