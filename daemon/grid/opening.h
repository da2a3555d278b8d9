#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "grid/cadence.h"
#include "grid/grid_plan.h"

namespace takens {

struct TimedValue {
  double value = 0;  // NaN if the sample holds no reading.
  int64_t time_ns = 0;

  bool Repeats(const TimedValue& other) const;
  void Transfer(Archive& archive);
};

// Stamps the samples an interval apart, up to `last_ns`.
void StampUpTo(int64_t last_ns, double interval_ns, std::span<TimedValue> samples);

// A first count of time may be read as seconds. Once the next shows a finer unit, the reading comes again.
bool CorrectsUnit(TimedValue sample, TimedValue first);

// The cadence of samples in any order. With a single stamp among them, it is the step given, if any.
std::optional<Cadence> CadenceOf(std::span<const TimedValue> samples, const GridRules& rules);

// Whether a stream's first samples are enough to plan its grid. They are by its 15th step.
bool ShowsCadence(std::span<const TimedValue> samples, const GridRules& rules);

// A first message of several readings is stamped with its one time of arrival. If later samples have stamps
// of their own, this spreads those readings back at the same pace.
void SpreadFirstMessage(std::span<TimedValue> samples);

// The first sample fixes the grid, so it must be neither stray nor ahead of its turn. Returns how many
// samples it has removed.
size_t LeadWithSoundStamp(const Cadence& cadence, std::vector<TimedValue>& samples);

}  // namespace takens
