#pragma once

#include <functional>
#include <string_view>

#include "engine/input.h"
#include "transport/inlet_listener.h"
#include "wire/payload_options.h"
#include "wire/recent_map.h"

namespace takens {

// Decides what a message that a broker had kept, and gives at each subscription, is worth to its stream.
class RetainedMessages {
 public:
  explicit RetainedMessages(const PayloadOptions& options)
      : stamps_(options.stamp || options.sample_rate_hz.has_value()) {}

  // Returns false if the input is to be left out. It may then point into `message`. `holds` says that the
  // stream's sensor reports only on change.
  bool Fit(Input& input, const Delivery& message, bool holds);

 private:
  const bool stamps_;
  RecentMap<size_t> seen_;  // A hash of each stream's latest message with times.
};

}  // namespace takens
