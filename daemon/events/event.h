#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "events/alarm.h"

namespace takens {

enum class EventKind : uint8_t {
  kThreshold,  // A limit is likely to be passed within the horizon.
  kAnomaly,    // Readings depart from the forecast.
  kChange,     // The dynamics have changed.
  kStale,      // The sensor is silent or frozen, or its stamps are unusable.
  // These two are moments, and have no end.
  kClockJump,
  kRateChange,
};

struct Event {
  EventKind kind = EventKind::kAnomaly;
  bool ended = false;
  uint64_t origin = 0;             // Grid slots so far, the one that raised it included.
  std::optional<int64_t> time_ns;  // Of that slot, if the stream has times.
  std::string detail;              // One line for a person.
  std::optional<Alarm> alarm;      // For kThreshold.
  std::optional<double> value;     // For the start of a kAnomaly: the reading,
  std::optional<double> expected;  // and its forecast.
  bool drops_input = false;        // For the start of a kStale: the samples come, and get no slots.

  bool operator==(const Event&) const = default;
};

}  // namespace takens
