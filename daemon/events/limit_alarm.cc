#include "events/limit_alarm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "events/runaway.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

constexpr int kRunawaySlopes = 21;
constexpr double kRunawayDoubt = 0.25;  // How much a climb may yet quicken or slacken.
constexpr int kLeastQuietSteps = 4;

void AddRunawayCrossings(const Runaway& runaway, double limit, int horizon, std::vector<int>& steps) {
  // Noise takes a slow climb over the limit before its line gets there.
  const double distance = limit - runaway.level - std::max(runaway.scatter - runaway.slope, 0.0);
  const double doubt = kRunawayDoubt * runaway.slope + 2 * runaway.slope_error;
  for (int i = 0; i < kRunawaySlopes; ++i) {
    const double slope = runaway.slope + doubt * (2.0 * i / (kRunawaySlopes - 1) - 1);
    const double step = std::floor(std::max(distance, 0.0) / slope + 1e-6) + 1;
    if (slope > 0 && step <= horizon) steps.push_back(static_cast<int>(step));
  }
}

}  // namespace

bool LimitAlarm::Note(double value, GlitchScreen::Verdict verdict, double level, bool gathered) {
  const bool passes =
      watch_.Note(sign() * value, verdict, GlitchScreen::HoldsBack(verdict) && IsSentinel(value),
                  sign() * limit_, sign() * level);
  if (gathered && !std::isnan(value) && !GlitchScreen::HoldsBack(verdict))
    overshoots_.NoteReading(sign() * value);
  return passes;
}

void LimitAlarm::EndSlot(double value) {
  watch_.EndSlot();
  overshoots_.EndSlot(sign() * value);
}

void LimitAlarm::Assess(const SlotSeries& series, const SamplePaths* paths, int horizon,
                        double least_probability) {
  origin_ = series.history().end();
  passed_ = IsPassed(series);
  known_ = passed_ || paths != nullptr;
  runaway_ = false;
  probability_ = passed_ ? 1 : 0;
  steps_ = {};
  if (!known_) return;

  correction_.Settle(passed_, origin_, horizon);
  if (!passed_) Estimate(series, *paths, horizon);

  firing_ = firing_ || probability_ >= least_probability;
  // A rollback may have lowered the origin.
  if (probability_ >= least_probability / 2 || in_doubt() || origin_ < likely_origin_)
    likely_origin_ = origin_;
  const uint64_t quiet_steps = std::max(kLeastQuietSteps, horizon / 8);
  if (origin_ - likely_origin_ >= quiet_steps) firing_ = false;
}

void LimitAlarm::Estimate(const SlotSeries& series, const SamplePaths& paths, int horizon) {
  const auto passes = [&](double value) { return IsPassedBy(value); };
  thread_local std::vector<int> steps;
  steps.clear();
  // Most of the time no path comes near the limit.
  const auto [lowest, highest] = numerics::Extremes(paths.all());
  const double reach = sign() * overshoots_.largest();
  const size_t rows = passes(lowest + reach) || passes(highest + reach) ? paths.count() : 0;
  thread_local std::vector<double> extremes;
  for (size_t row = 0; row < rows; ++row) {
    std::span<const double> path = paths.path(row);
    if (!overshoots_.empty()) {
      extremes.resize(path.size());
      overshoots_.WriteStretch(row, rows, extremes);
      for (size_t lead = 0; lead < path.size(); ++lead) extremes[lead] = path[lead] + sign() * extremes[lead];
      path = extremes;
    }
    const auto crossing = std::ranges::find_if(path, passes);
    if (crossing != path.end()) steps.push_back(static_cast<int>(crossing - path.begin()) + 1);
  }
  Summarise(steps, paths.count());

  if (const std::optional<Runaway> runaway = FindRunaway(series, sign())) {
    steps.clear();
    AddRunawayCrossings(*runaway, sign() * limit_ - overshoots_.mean(), horizon, steps);
    // Past errors are no guide here, but a forecast that itself passes the limit is still heeded.
    runaway_ = static_cast<double>(steps.size()) >= probability_ * kRunawaySlopes ||
               std::ranges::none_of(paths.centre(), passes);
    if (runaway_) return Summarise(steps, kRunawaySlopes);
  }
  correction_.Claim(probability_, origin_, horizon);
  probability_ = correction_.Correct(probability_);
}

void LimitAlarm::Summarise(std::span<int> crossing_steps, size_t paths) {
  const size_t count = crossing_steps.size();
  probability_ = static_cast<double>(count) / static_cast<double>(paths);
  if (count == 0) return;
  std::ranges::sort(crossing_steps);
  steps_ = {crossing_steps[count / 10], crossing_steps[count / 2], crossing_steps[count - 1 - count / 10]};
}

Alarm LimitAlarm::Report(uint64_t origin, bool known) const {
  Alarm alarm{.side = side_, .limit = limit_};
  if (!known || !known_) return alarm;
  alarm.state = firing_ ? AlarmState::kFiring : AlarmState::kClear;
  alarm.probability = probability_;
  if (probability_ == 0) return alarm;
  const auto elapsed =
      static_cast<int>(std::min<uint64_t>(origin - std::min(origin, origin_), kMaxHorizonSteps));
  const auto moment = [&](int step) { return Crossing::Moment{passed_ ? 0 : std::max(step - elapsed, 1)}; };
  alarm.crossing = {.likely = moment(steps_[1]), .earliest = moment(steps_[0]), .latest = moment(steps_[2])};
  return alarm;
}

std::string LimitAlarm::Describe() const {
  const char* side = side_ == AlarmSide::kAbove ? "above" : "below";
  if (!firing_) return fmt::format("no longer likely to go {} {}", side, limit_);
  if (passed_) return fmt::format("now {} {}", side, limit_);
  return fmt::format("{:.0f}% likely to go {} {}, in {} steps ({} to {}){}", 100 * probability_, side, limit_,
                     steps_[1], steps_[0], steps_[2],
                     runaway_ ? ", on a steady run beyond all its history" : "");
}

void LimitAlarm::Transfer(Archive& archive) {
  archive(1, side_)(2, limit_)(3, correction_)(4, firing_)(5, likely_origin_)(6, origin_)(7, known_)(
      8, passed_)(9, runaway_)(10, probability_)(11, steps_)(12, watch_)(13, overshoots_);
  archive.Require(side_ <= AlarmSide::kBelow && std::isfinite(limit_) && probability_ >= 0 &&
                      probability_ <= 1 && std::ranges::min(steps_) >= 0 &&
                      std::ranges::max(steps_) <= kMaxHorizonSteps,
                  "an alarm is out of range");
}

}  // namespace takens
