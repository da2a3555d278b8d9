#pragma once

#include <cstdint>
#include <vector>

#include "models/prior/context_span.h"
#include "numerics/prior/prior.h"
#include "numerics/window_search.h"

namespace takens {

// Intermediate results on one history that models need again at the next steps. Each entry is keyed by all
// that it depends on, apart from the slots' values and the models: whoever changes those clears the cache.
// So it saves time and never changes a result, and it is not saved.
struct ForecastCache {
  // A stretch of a cycle's profile (cycle_profile.h).
  struct Profile {
    double period = 0;
    uint32_t cycles = 0;  // 0 while the entry is unused.
    double delay = 0;
    uint64_t oldest = 0;  // The first slot that it could draw on.
    uint64_t first = 0;   // The slot of its first value.
    std::vector<double> values;
  };

  // The nearest windows among the slots [oldest, end) (analogues.h).
  struct Search {
    uint64_t oldest = 0;
    uint64_t end = 0;
    std::vector<numerics::WindowMatch> matches;
  };

  // What the slots before `end` add to a linear predictor's sums, for the slots from `first` (linear_run.h).
  struct PartialSums {
    size_t taps = 0;
    uint64_t end = 0;
    uint64_t first = 0;
    std::vector<double> sums;
  };

  // The prior's (prior/prior.h).
  struct Outlook {
    ContextSpan span;
    bool varies = false;     // There is none if its values are all equal, or too few.
    size_t leads_asked = 0;  // The most so far. The next outlook is made as long.
    numerics::prior::Outlook outlook;
  };

  // Keeps the memory.
  void Clear() {
    for (Profile& profile : profiles) profile.cycles = 0;
    search.end = 0;
    partial.taps = 0;
    outlook.span = {};
  }

  std::vector<Profile> profiles;
  Search search;
  PartialSums partial;
  Outlook outlook;
};

}  // namespace takens
