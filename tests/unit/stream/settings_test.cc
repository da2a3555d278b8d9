#include <gmock/gmock.h>

#include "unit/stream/rig.h"

namespace takens {
namespace {

TEST(Settings, AcceptsTheDefaultsAndTheLimits) {
  EXPECT_NO_THROW(Validate({}));
  EXPECT_NO_THROW(Validate({.horizon = {kMaxHorizonSteps}, .history = {kMaxHistorySteps}}));
  EXPECT_NO_THROW(Validate({.horizon = {.duration_ns = kHourNs}, .history = {.duration_ns = 4 * kHourNs}}));
}

TEST(Settings, RefusesEachMistakeAndNamesTheFix) {
  const Extent hour{.duration_ns = kHourNs};
  const std::vector<std::pair<StreamSettings, const char*>> mistakes = {
      {{.horizon = {0}}, "--horizon, in steps, must be from 1 to 10000, not 0"},
      {{.horizon = hour, .step_ns = kMillisecondNs}, "not 3600000"},
      {{.history = {127}}, "raise --history to 128 or lower --horizon to 31"},
      {{.history = hour, .step_ns = kMinuteNs}, "--history of 60 steps is under four horizons"},
      {{.horizon = hour, .history = hour}, "--history of 1h is under four horizons"},
      {{.horizon = hour, .history = {200}}, "raise --history to 480 or give --step"},
      {{.history = {kMaxHistorySteps + 1}}, "--history, in steps,"},
      {{.levels = {80}}, "such as 0.8"},
      {{.levels = {0.9, 0.9}}, "rising order"},
      {{.learning = {.dimension = 0}}, "--dimension"},
      {{.learning = {.dimension = 2000, .delay = 10}}, "span 19991 steps"},
      {{.learning = {.alpha = -1}}, "--alpha"},
      {{.learning = {.hidden = {16, 0}}}, "--hidden"},
      {{.learning = {.learning_rate = NAN}}, "--learning-rate"},
      {{.learning = {.retrain_every = 0}}, "--retrain-every"},
      {{.step_ns = 0}, "--step"},
      {{.min = 1, .max = 1}, "--min (1) must be below --max (1)"},
      {{.min = NAN}, "--min must be a number"},
      {{.max = 100, .alarm_above = 100}, "--alarm-above 100 is unreachable"},
      {{.min = 0, .alarm_below = -1}, "--alarm-below -1 is unreachable"},
      {{.min = 0, .alarm_above = -1}, "never clear"},
      {{.alarm_above = 1, .alarm_below = 2}, "must be under --alarm-above"},
      {{.alarm_probability = 50}, "--alarm-probability"},
      {{.stale_after_ns = 0}, "--stale-after"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { Validate(mistake.first); },
                testing::ThrowsMessage<InvalidSettings>(testing::HasSubstr(mistake.second)));
  }
}

}  // namespace
}  // namespace takens
