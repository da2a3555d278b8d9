#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "series/civil_calendar.h"
#include "settings/learning_options.h"

namespace takens {

class Archive;

inline constexpr int64_t kDefaultHorizonSteps = 32;
inline constexpr int64_t kDefaultHistorySteps = 16384;
inline constexpr int64_t kMaxHorizonSteps = 10'000;
inline constexpr int64_t kMaxHistorySteps = 10'000'000;
inline constexpr int64_t kMinHistoryHorizons = 4;
inline constexpr int64_t kMaxStepNs = 400LL * 86'400 * 1'000'000'000;

// A horizon given as a duration, with no step, gets at most this many leads.
inline constexpr int64_t kMaxChosenLeads = 120;

// A length along the grid: a number of steps or, when `duration_ns` is positive, a duration.
struct Extent {
  int64_t steps = 0;
  int64_t duration_ns = 0;

  bool is_duration() const { return duration_ns > 0; }
  // Rounds a duration up to whole steps.
  int64_t StepsOf(int64_t step_ns) const { return is_duration() ? (duration_ns - 1) / step_ns + 1 : steps; }
  bool operator==(const Extent&) const = default;
};

// Another horizon for the same sensor, which makes a stream of its own: NAME@label.
struct FurtherHorizon {
  std::string label;  // The horizon as the user wrote it.
  Extent extent;

  std::string StreamOf(std::string_view sensor) const { return std::string(sensor) + '@' + label; }
  bool operator==(const FurtherHorizon&) const = default;
};

enum class Aggregate : uint8_t { kMean, kRms, kMin, kMax, kLast };

// Everything that a user can set for one stream.
struct StreamSettings {
  Extent horizon{.steps = kDefaultHorizonSteps};
  Extent history{.steps = kDefaultHistorySteps};
  std::vector<double> levels = {0.8, 0.95};
  LearningOptions learning;

  std::optional<int64_t> step_ns;
  Aggregate aggregate = Aggregate::kMean;
  bool hold = false;
  bool counter = false;
  std::vector<double> missing_values;  // Codes that a sensor sends for "no reading".
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> wrap;  // The period at which the values go round.
  CivilCalendar civil;

  std::optional<double> alarm_above;
  std::optional<double> alarm_below;
  double alarm_probability = 0.5;
  std::optional<int64_t> stale_after_ns;  // Of silence. By default it follows from the sensor's pace.

  Extent publish_every{.steps = 1};  // At most one forecast falls due in each such stretch.

  // The stream itself takes no notice of these, and does not save them.
  std::vector<FurtherHorizon> further_horizons;

  bool operator==(const StreamSettings&) const = default;
  void Transfer(Archive& archive);
};

// The settings of the stream that has this one of the horizons.
StreamSettings AtHorizon(StreamSettings settings, Extent horizon);

// Whether the same samples give the same history and models under both.
bool KeepsState(const StreamSettings& from, const StreamSettings& to);

// Its message is one line that names the setting, by its flag, and the fix.
class InvalidSettings : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// Throws InvalidSettings.
void Validate(const StreamSettings& settings);

}  // namespace takens
