#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "wire/recent_map.h"

namespace takens {

// Gives times to samples that came without.
//
// With a sample rate it counts samples from a stream's first arrival, so that the network's jitter never
// shows, and counts afresh after an outage. Without one, a message's last sample gets the time of arrival,
// and any others are spread evenly since the arrival before.
class SampleClock {
 public:
  explicit SampleClock(std::optional<double> rate_hz) : rate_hz_(rate_hz) {}

  void Stamp(std::string_view stream, int64_t arrival_ns, std::span<int64_t> times_ns);

 private:
  struct Track {
    int64_t start_ns = 0;
    uint64_t count = 0;  // Samples since then.
    int64_t arrival_ns = 0;
  };

  void Count(Track& track, int64_t arrival_ns, std::span<int64_t> times_ns) const;
  static void Spread(const Track& track, int64_t arrival_ns, std::span<int64_t> times_ns);

  std::optional<double> rate_hz_;
  RecentMap<Track> tracks_;
};

}  // namespace takens
