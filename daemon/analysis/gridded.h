#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "series/history.h"
#include "settings/settings.h"
#include "stream/samples.h"

namespace takens {

// The latest part of a recording as the daemon's models would see it: on an even grid, with gaps marked and
// glitches left out. For a counter, the values are its increments.
struct Gridded {
  std::vector<double> values;
  std::vector<Slot> slots;
  uint64_t length = 0;  // Of the whole recording, in steps.
  std::optional<int64_t> step_ns;
  std::optional<int64_t> last_time_ns;
  std::vector<int64_t> times_ns;  // Only of months or local days: of each value, and on through the horizon.

  // The values, with NaN wherever nothing was read.
  std::vector<double> Readings() const;
};

// Throws InvalidSettings.
Gridded PutOnGrid(StreamSettings settings, const Samples& samples, int64_t most_steps);

}  // namespace takens
