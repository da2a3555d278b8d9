#pragma once

#include <chrono>
#include <cstdint>

#include "stream/stream.h"

namespace takens {

// All that differs between serving live and in lockstep. An engine chooses one at its start.
struct ServingPolicy {
  Training training;
  // Whether a short input is sure to be quick. If so, its sender's thread may apply it, and output may be
  // held back to go with the next input's.
  bool inputs_are_quick;
  size_t slice_samples;   // A longer input is applied in slices, and other streams go between them.
  size_t queue_capacity;  // In samples. Past it, senders wait.
  std::chrono::nanoseconds late_after;  // A stream that waits longer publishes only its newest forecast.
};

// A slice takes a few milliseconds. The queue holds well over a second of 100,000 messages a second.
inline constexpr ServingPolicy kLivePolicy{.training = Training::kByJobs,
                                           .inputs_are_quick = true,
                                           .slice_samples = 4096,
                                           .queue_capacity = 1 << 19,
                                           .late_after = std::chrono::seconds(1)};

// Any sample may bring seconds of training, so the queue is short, and slices would bound no wait.
inline constexpr ServingPolicy kLockstepPolicy{.training = Training::kLockstep,
                                               .inputs_are_quick = false,
                                               .slice_samples = SIZE_MAX,
                                               .queue_capacity = 1 << 16,
                                               .late_after = std::chrono::nanoseconds::max()};

}  // namespace takens
