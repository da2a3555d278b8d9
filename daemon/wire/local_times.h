#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "text/local_clock.h"
#include "wire/decoded_batch.h"
#include "wire/sensor_register.h"

namespace takens {

// Turns local times into Unix time. In the hour that repeats in autumn, each takes the pass that continues
// its stream.
class LocalTimes {
 public:
  LocalTimes(TimeZone zone, SensorRegister& sensors) : zone_(std::move(zone)), sensors_(sensors) {}

  // Replaces the batch's times of TimeBasis::kLocalClock.
  void Resolve(DecodedBatch& batch, std::optional<int64_t> arrival_ns);

 private:
  struct Track {
    LocalClock clock;
    int64_t arrival_ns = 0;
  };

  int64_t ChoosePass(std::string_view stream, Track& track, const TimeZone::Moments& moments,
                     std::optional<int64_t> arrival_ns);

  TimeZone zone_;
  SensorRegister& sensors_;
  RecentMap<Track> tracks_;
};

}  // namespace takens
