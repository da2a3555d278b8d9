#pragma once

#include <cstdint>
#include <optional>

#include "grid/cadence.h"
#include "settings/settings.h"

namespace takens {

// The settings that bear on the grid.
struct GridRules {
  explicit GridRules(const StreamSettings& settings)
      : step_ns(settings.step_ns),
        horizon_ns(settings.horizon.duration_ns),
        aggregate(settings.counter ? Aggregate::kLast : settings.aggregate),
        hold(settings.hold),
        counter(settings.counter),
        wrap(settings.wrap),
        zone(settings.civil.zone) {}

  std::optional<int64_t> step_ns;
  int64_t horizon_ns;  // 0 unless the horizon is a duration.
  Aggregate aggregate;
  bool hold;
  bool counter;
  std::optional<double> wrap;
  TimeZone zone;

  bool operator==(const GridRules&) const = default;
};

enum class Placement : uint8_t {
  kLocked,    // One sample a slot, and the slots follow the sensor's clock.
  kGathered,  // Slots are spans that start at multiples of the step. The first later sample closes each.
  kBinned,    // The same spans for sparse samples, each of which closes its slot at once.
};

struct GridPlan {
  int64_t step_ns = 1;
  Placement placement = Placement::kLocked;
  TimeZone zone;  // Of a step of whole days or months. UTC for any other.

  bool operator==(const GridPlan&) const = default;
};

GridPlan ChoosePlan(const Cadence& cadence, const GridRules& rules);

// The longest step that people choose, such as 20s or 6h, which is no longer than this.
int64_t RoundStepAtMost(double most_ns);

}  // namespace takens
