#pragma once

#include <cstdint>
#include <optional>

namespace takens {

enum class AlarmSide : uint8_t { kAbove, kBelow };
enum class AlarmState : uint8_t { kUnknown, kClear, kFiring };

// When a limit will first be passed, supposing that it is: the median and the central 80%.
struct Crossing {
  struct Moment {
    int step = 0;  // Ahead of the origin. 0 means that the latest reading is already past the limit.
    std::optional<int64_t> time_ns;

    bool operator==(const Moment&) const = default;
  };

  Moment likely;
  Moment earliest;
  Moment latest;

  bool operator==(const Crossing&) const = default;
};

struct Alarm {
  AlarmSide side = AlarmSide::kAbove;
  double limit = 0;
  AlarmState state = AlarmState::kUnknown;
  double probability = 0;            // Of passing the limit within the horizon. 0 while unknown.
  std::optional<Crossing> crossing;  // Absent when the probability is 0.

  bool operator==(const Alarm&) const = default;
};

}  // namespace takens
