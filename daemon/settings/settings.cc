#include "settings/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "archive/archive.h"
#include "series/table.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr size_t kMaxLevels = 8;
constexpr size_t kMaxHorizons = 8;
constexpr size_t kMaxMissingValues = 32;
constexpr size_t kMaxHiddenLayers = 8;
constexpr int64_t kMaxWidth = 2048;  // Of a delay vector or a hidden layer.

template <class... Arguments>
void Demand(bool holds, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  if (!holds) throw InvalidSettings(fmt::format(message, std::forward<Arguments>(arguments)...));
}

void DemandCount(const char* flag, std::optional<int64_t> count, int64_t most) {
  if (count) Demand(*count >= 1 && *count <= most, "{} must be from 1 to {}, not {}", flag, most, *count);
}

void DemandFinite(const char* flag, std::optional<double> value) {
  if (!value) return;
  Demand(std::abs(*value) <= kLargestValue, "{} must be a number within ±{}, not {}", flag, kLargestValue,
         *value);
}

// The extent in steps, where the settings alone decide it.
std::optional<int64_t> KnownSteps(const Extent& extent, std::optional<int64_t> step_ns) {
  if (extent.is_duration() && !step_ns) return std::nullopt;
  return extent.StepsOf(step_ns.value_or(1));
}

void ValidateExtents(const StreamSettings& s) {
  if (s.step_ns) {
    Demand(*s.step_ns > 0 && *s.step_ns <= kMaxStepNs, "--step must be from 1ns to {}",
           FormatDuration(kMaxStepNs));
  }
  Demand(s.stale_after_ns.value_or(1) > 0, "--stale-after must be longer than 0s");
  Demand(s.publish_every.is_duration() || s.publish_every.steps > 0,
         "--publish-every must be at least 1 step, or a duration longer than 0s");
  Demand(s.horizon.duration_ns >= 0, "--horizon must not be a negative duration");
  Demand(s.history.duration_ns >= 0, "--history must not be a negative duration");
  const std::optional<int64_t> horizon = KnownSteps(s.horizon, s.step_ns);
  const std::optional<int64_t> history = KnownSteps(s.history, s.step_ns);
  DemandCount("--horizon, in steps,", horizon, kMaxHorizonSteps);
  DemandCount("--history, in steps,", history, kMaxHistorySteps);

  if (horizon && history) {
    Demand(*history >= kMinHistoryHorizons * *horizon,
           "--history of {} steps is under four horizons: raise --history to {} or lower --horizon to {}",
           *history, kMinHistoryHorizons * *horizon, std::max<int64_t>(*history / kMinHistoryHorizons, 1));
  } else if (s.horizon.is_duration() && s.history.is_duration()) {
    Demand(s.history.duration_ns / kMinHistoryHorizons >= s.horizon.duration_ns,
           "--history of {} is under four horizons: raise --history to four times {} or lower --horizon",
           FormatDuration(s.history.duration_ns), FormatDuration(s.horizon.duration_ns));
  } else if (history) {
    Demand(*history >= kMinHistoryHorizons * kMaxChosenLeads,
           "--history of {} steps may be under four horizons of {}: raise --history to {} or give --step",
           *history, FormatDuration(s.horizon.duration_ns), kMinHistoryHorizons * kMaxChosenLeads);
  }
}

void ValidateFurtherHorizons(const StreamSettings& s) {
  Demand(s.further_horizons.size() < kMaxHorizons, "--horizon takes at most {} horizons", kMaxHorizons);
  for (const FurtherHorizon& further : s.further_horizons) {
    Demand(further.extent != s.horizon &&
               std::ranges::count(s.further_horizons, further.extent, &FurtherHorizon::extent) == 1,
           "--horizon has {} twice", further.label);
    try {
      ValidateExtents(AtHorizon(s, further.extent));
    } catch (const InvalidSettings& invalid) {
      throw InvalidSettings(fmt::format("for the horizon {}, {}", further.label, invalid.what()));
    }
  }
}

void ValidateLearning(const StreamSettings& s) {
  const LearningOptions& o = s.learning;
  Demand(o.method <= Method::kMlp, "--model must be auto, ridge or mlp");
  DemandCount("--dimension", o.dimension, kMaxWidth);
  DemandCount("--delay", o.delay, kMaxHistorySteps);
  DemandCount("--epochs", o.epochs, 100'000);
  DemandCount("--batch-size", o.batch_size, kMaxHistorySteps);
  DemandCount("--retrain-every", o.retrain_every, 1'000'000'000);
  Demand(o.hidden.size() <= kMaxHiddenLayers, "--hidden takes at most {} layers", kMaxHiddenLayers);
  for (int width : o.hidden) DemandCount("each layer of --hidden", width, kMaxWidth);
  DemandFinite("--alpha", o.alpha);
  Demand(o.alpha.value_or(0) >= 0, "--alpha must not be negative");
  if (o.learning_rate) {
    Demand(*o.learning_rate > 0 && *o.learning_rate <= 1,
           "--learning-rate must be above 0 and at most 1, not {}", *o.learning_rate);
  }

  const int64_t window = (o.dimension.value_or(1) - 1) * int64_t{o.delay.value_or(1)} + 1;
  const int64_t history = KnownSteps(s.history, s.step_ns).value_or(kMaxHistorySteps);
  Demand(window < history,
         "--dimension and --delay span {} steps, which leaves nothing of the {} kept to learn from: lower "
         "them or raise --history",
         window, history);
}

void ValidateValues(const StreamSettings& s) {
  Demand(s.levels.size() <= kMaxLevels, "--levels takes at most {} levels", kMaxLevels);
  for (double level : s.levels) {
    Demand(level > 0 && level < 1, "each of --levels must lie between 0 and 1, such as 0.8, not {}", level);
  }
  Demand(std::ranges::adjacent_find(s.levels, std::greater_equal()) == s.levels.end(),
         "--levels must be in rising order, with no repeats");
  Demand(s.aggregate <= Aggregate::kLast, "--aggregate must be mean, rms, min, max or last");
  Demand(s.missing_values.size() <= kMaxMissingValues, "at most {} missing-value codes can be given",
         kMaxMissingValues);
  DemandFinite("--min", s.min);
  DemandFinite("--max", s.max);
  if (s.min && s.max) Demand(*s.min < *s.max, "--min ({}) must be below --max ({})", *s.min, *s.max);
}

void ValidateWrap(const StreamSettings& s) {
  if (!s.wrap) return;
  DemandFinite("--wrap", s.wrap);
  Demand(*s.wrap > 0, "--wrap must be above 0, such as 360, not {}", *s.wrap);
  Demand(!s.counter, "--wrap does not go with --counter, which copes with a counter's wraps by itself");
  Demand(s.aggregate == Aggregate::kMean || s.aggregate == Aggregate::kLast,
         "with --wrap, --aggregate must be mean or last: values that go round have no largest");
  Demand(!s.min && !s.max, "--wrap does not go with --min or --max: values that go round have no bounds");
}

void ValidateAlarms(const StreamSettings& s) {
  DemandFinite("--alarm-above", s.alarm_above);
  DemandFinite("--alarm-below", s.alarm_below);
  Demand(s.alarm_probability > 0 && s.alarm_probability <= 1,
         "--alarm-probability must be above 0 and at most 1, not {}", s.alarm_probability);
  if (s.alarm_above && s.max) {
    Demand(*s.alarm_above < *s.max,
           "--alarm-above {} is unreachable, since no forecast passes --max {}: set the limit below it",
           *s.alarm_above, *s.max);
  }
  if (s.alarm_below && s.min) {
    Demand(*s.alarm_below > *s.min,
           "--alarm-below {} is unreachable, since no forecast passes --min {}: set the limit above it",
           *s.alarm_below, *s.min);
  }
  if (s.alarm_above && s.min) {
    Demand(*s.alarm_above >= *s.min, "--alarm-above {} is below --min {}, so it would never clear",
           *s.alarm_above, *s.min);
  }
  if (s.alarm_below && s.max) {
    Demand(*s.alarm_below <= *s.max, "--alarm-below {} is above --max {}, so it would never clear",
           *s.alarm_below, *s.max);
  }
  if (s.alarm_above && s.alarm_below) {
    Demand(*s.alarm_below < *s.alarm_above, "--alarm-below ({}) must be under --alarm-above ({})",
           *s.alarm_below, *s.alarm_above);
  }
}

}  // namespace

void Validate(const StreamSettings& settings) {
  ValidateExtents(settings);
  ValidateFurtherHorizons(settings);
  ValidateLearning(settings);
  ValidateValues(settings);
  ValidateWrap(settings);
  ValidateAlarms(settings);
}

StreamSettings AtHorizon(StreamSettings settings, Extent horizon) {
  settings.horizon = horizon;
  settings.further_horizons.clear();
  return settings;
}

bool KeepsState(const StreamSettings& from, const StreamSettings& to) {
  const auto shape = [](const StreamSettings& s) {
    return std::tie(s.horizon, s.history, s.levels, s.learning, s.step_ns, s.aggregate, s.hold, s.counter,
                    s.missing_values, s.wrap, s.civil.zone);
  };
  return shape(from) == shape(to);
}

void StreamSettings::Transfer(Archive& archive) {
  archive(1, horizon.steps)(2, horizon.duration_ns)(3, history.steps)(4, history.duration_ns)(5, levels)(
      6, learning)(7, step_ns)(8, aggregate)(9, hold)(10, counter)(11, missing_values)(12, min)(13, max)(
      14, alarm_above)(15, alarm_below)(16, alarm_probability)(17, stale_after_ns)(18, publish_every.steps)(
      19, publish_every.duration_ns)(20, civil.zone)(21, civil.holidays)(22, wrap);
  archive.Require(std::ranges::is_sorted(civil.holidays), "the holidays are out of order");
  if (!archive.loading()) return;
  // A later release may have stricter limits. The settings that give the history its meaning must outlast
  // that.
  for (const StreamSettings& settings : {*this,
                                         {.step_ns = step_ns,
                                          .aggregate = aggregate,
                                          .hold = hold,
                                          .counter = counter,
                                          .wrap = wrap,
                                          .civil = civil}}) {
    try {
      Validate(*this = settings);
      return;
    } catch (const InvalidSettings&) {  // NOLINT(bugprone-empty-catch): the next is tried.
    }
  }
  throw DamagedState("the settings of its grid are invalid");
}

}  // namespace takens
