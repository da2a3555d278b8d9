#pragma once

#include <span>

#include "numerics/api.h"

namespace takens::numerics {

struct WindowMatch {
  size_t end = 0;       // Just past the window's last value.
  double distance = 0;  // Weighted mean squared difference, in units of the search's scale.
  double offset = 0;    // What to add to the match to align it with the latest window.
};

struct WindowSearch {
  size_t length = 0;
  size_t future = 0;     // Values that must follow a match.
  bool shifted = false;  // Compare shapes, whatever their level.
  double scale = 1;
  double staleness = 0;  // A distance is multiplied by 1 + staleness x the age of its window.
};

// Finds the earlier windows most like the latest one, nearest first, and returns how many. Newer values of
// a window weigh more. Only local minima of the distance count, so matches are separate passes of the
// trajectory, and none holds a NaN. A pass over block means picks the candidates that are compared exactly.
TAKENS_NUMERICS size_t FindNearestWindows(std::span<const double> values, const WindowSearch& search,
                                          std::span<WindowMatch> matches);

}  // namespace takens::numerics
