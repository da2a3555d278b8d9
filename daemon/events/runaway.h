#pragma once

#include <optional>

#include "cleaning/slot_series.h"

namespace takens {

// A straight climb into values that the history has never held. Models that have only seen the signal turn
// back expect it to turn back again, so their errors say nothing of this.
struct Runaway {
  double level = 0;  // Now.
  double slope = 0;  // Per step.
  double slope_error = 0;
  double scatter = 0;  // Of the values about the line.
};

// `sign` is 1 for a rise and -1 for a fall, and the result is of the values times `sign`.
std::optional<Runaway> FindRunaway(const SlotSeries& series, double sign);

}  // namespace takens
