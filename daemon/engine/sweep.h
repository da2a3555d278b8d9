#pragma once

#include <memory>
#include <vector>

#include "engine/capacity.h"
#include "engine/directory.h"
#include "engine/silence_clock.h"

namespace takens {

// What a look at every stream has found to do.
struct Sweep {
  using Entries = std::vector<std::shared_ptr<StreamEntry>>;

  Entries to_forget;
  Entries to_sleep;
  // If there are too many dormant streams: those that would be missed least, in that order.
  Entries to_displace;
};

// Counts each stream again, and offers the idle ones to the directory. Only a new name displaces a dormant
// stream, so that no outage or lowered limit can by itself: `new_names` were admitted since the last sweep.
Sweep SweepStreams(Directory& directory, Capacity& capacity, const SilenceClock& silence,
                   EngineClock::TimePoint now, size_t new_names);

}  // namespace takens
