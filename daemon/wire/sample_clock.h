#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "wire/sensor_register.h"

namespace takens {

// Gives times to samples that came without.
//
// With a sample rate it counts samples from a stream's first arrival, so that the network's jitter never
// shows, and counts afresh after an outage. Without one, a message's last sample gets the time of arrival,
// and any others are spread evenly since the arrival before, or after a restart at their usual spacing.
class SampleClock {
 public:
  SampleClock(std::optional<double> rate_hz, SensorRegister& sensors)
      : rate_hz_(rate_hz), sensors_(sensors) {}

  void Stamp(std::string_view stream, int64_t arrival_ns, std::span<int64_t> times_ns);

 private:
  struct Track {
    int64_t start_ns = 0;
    uint64_t count = 0;  // Samples since then.
    int64_t arrival_ns = 0;
    int64_t spacing_ns = 0;  // In the latest message of several samples.
    uint64_t steady_messages = 0;
  };

  void Count(Track& track, int64_t arrival_ns, std::span<int64_t> times_ns) const;
  int64_t Spacing(std::string_view stream, Track& track, int64_t arrival_ns, int64_t count);
  void Spread(std::string_view stream, Track& track, int64_t arrival_ns, std::span<int64_t> times_ns);

  std::optional<double> rate_hz_;
  SensorRegister& sensors_;
  RecentMap<Track> tracks_;
};

}  // namespace takens
