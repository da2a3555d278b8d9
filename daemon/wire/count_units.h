#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wire/decoded_batch.h"
#include "wire/sensor_register.h"

namespace takens {

// Finds the streams whose times, by their size seconds, are really a device's uptime in a finer unit: their
// counts go up that much faster than the messages arrive.
class CountUnits {
 public:
  explicit CountUnits(SensorRegister& sensors) : sensors_(sensors) {}

  // Corrects the batch's times of TimeBasis::kAssumedSeconds.
  void Correct(DecodedBatch& batch, std::optional<int64_t> arrival_ns);

 private:
  struct Mark {
    double count = 0;
    std::optional<int64_t> arrival_ns;
  };

  struct Track {
    int64_t unit_ns = 0;
    Mark latest;
    Mark anchor;  // Where the present measurement of the pace began.
    uint64_t steps = 0;
    bool settled = false;  // Only a long measurement can now change the unit.
    // The first reading, which goes out before any pace is known, and so may have to go out again.
    double first_value = 0;
    int64_t first_count = 0;
    uint64_t first_message = 0;
    bool first_is_owed = false;
  };

  // Whether the count has leapt to the size of a Unix time, which ends its stream's finer unit.
  bool ClockWasSet(std::string_view stream, int64_t count);
  // Returns whether the count is in a finer unit than seconds.
  bool Observe(DecodedBatch& batch, size_t run, size_t sample, std::optional<int64_t> arrival_ns);
  static std::optional<int64_t> Judge(Track& track, const Mark& now);
  void Rescale(DecodedBatch& batch);

  SensorRegister& sensors_;
  RecentMap<Track> tracks_;
  uint64_t messages_ = 0;
};

}  // namespace takens
