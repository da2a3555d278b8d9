#include "grid/opening.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "grid/slotter.h"
#include "series/times.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr size_t kEnoughIntervals = 14;
constexpr size_t kEnoughEqualIntervals = 4;
constexpr size_t kMostOpeningSamples = 1024;

struct Spacing {
  std::vector<double> intervals_ns;
  size_t ties = 0;
  double span_ns = 0;
};

Spacing SpacingOf(std::span<const TimedValue> samples) {
  std::vector<TimedValue> sorted(samples.begin(), samples.end());
  std::ranges::stable_sort(sorted, {}, &TimedValue::time_ns);
  Spacing spacing;
  for (size_t i = 1; i < sorted.size(); ++i) {
    const double interval = Between(sorted[i - 1].time_ns, sorted[i].time_ns);
    if (interval > 0) spacing.intervals_ns.push_back(interval);
    if (interval == 0 && !sorted[i].Repeats(sorted[i - 1])) ++spacing.ties;
    spacing.span_ns += interval;
  }
  // One stray stamp, or one outage, says nothing of the step.
  std::vector<double>& intervals_ns = spacing.intervals_ns;
  std::ranges::sort(intervals_ns);
  if (intervals_ns.size() > 2 && intervals_ns.back() > kSparsest * intervals_ns.end()[-2]) {
    spacing.span_ns -= intervals_ns.back();
    intervals_ns.pop_back();
  }
  return spacing;
}

Cadence Estimate(Spacing& spacing, const GridRules& rules) {
  const double short_ns = spacing.intervals_ns[spacing.intervals_ns.size() / 4];
  const int64_t likely_ns = rules.step_ns.value_or(RoundStepAtMost(1.45 * short_ns));
  return EstimateCadence(spacing.intervals_ns, spacing.ties, static_cast<double>(likely_ns));
}

}  // namespace

bool TimedValue::Repeats(const TimedValue& other) const {
  return time_ns == other.time_ns && (value == other.value || std::isnan(value));
}

void TimedValue::Transfer(Archive& archive) {
  archive(1, value)(2, time_ns);
  archive.Require(IsReadingOrNone(value), "a sample is out of range");
}

void StampUpTo(int64_t last_ns, double interval_ns, std::span<TimedValue> samples) {
  for (size_t back = 0; back < samples.size(); ++back)
    samples.rbegin()[back].time_ns = Shifted(last_ns, -static_cast<double>(back) * interval_ns);
}

bool CorrectsUnit(TimedValue sample, TimedValue first) {
  constexpr int64_t kLeastFactor = kSecondNs / kMillisecondNs;
  return sample.Repeats({first.value, sample.time_ns}) && sample.time_ns > 0 &&
         sample.time_ns <= first.time_ns / kLeastFactor;
}

std::optional<Cadence> CadenceOf(std::span<const TimedValue> samples, const GridRules& rules) {
  Spacing spacing = SpacingOf(samples);
  if (spacing.intervals_ns.empty()) {
    if (!rules.step_ns || samples.empty()) return std::nullopt;
    spacing.intervals_ns.push_back(static_cast<double>(*rules.step_ns));
  }
  return Estimate(spacing, rules);
}

bool ShowsCadence(std::span<const TimedValue> samples, const GridRules& rules) {
  if (samples.size() >= kMostOpeningSamples) return true;
  if (samples.size() < 3 || samples.back().time_ns == samples.end()[-2].time_ns) return false;
  Spacing spacing = SpacingOf(samples);
  const std::span<double> intervals = spacing.intervals_ns;
  if (intervals.size() >= kEnoughIntervals) return true;
  if (intervals.size() < 2) return false;

  const Cadence cadence = Estimate(spacing, rules);
  if (intervals.size() >= kEnoughEqualIntervals && intervals.front() == intervals.back()) return true;
  const bool sure = rules.step_ns || intervals.size() >= 8 ||
                    (intervals.size() >= 3 && cadence.regular && cadence.interval_ns == cadence.finest_ns);
  return sure &&
         spacing.span_ns >= kEnoughIntervals * static_cast<double>(ChoosePlan(cadence, rules).step_ns);
}

void SpreadFirstMessage(std::span<TimedValue> samples) {
  const auto later = std::ranges::find_if(
      samples, [&](const TimedValue& each) { return each.time_ns != samples[0].time_ns; });
  const std::span<TimedValue> first(samples.begin(), later);
  if (first.size() < 2 || SpacingOf(first).ties == 0) return;
  const Spacing spacing = SpacingOf({later - 1, samples.end()});
  if (spacing.ties > 0 || spacing.intervals_ns.size() < kEnoughEqualIntervals) return;
  StampUpTo(first.back().time_ns, spacing.span_ns / static_cast<double>(spacing.intervals_ns.size()), first);
}

size_t LeadWithSoundStamp(const Cadence& cadence, std::vector<TimedValue>& samples) {
  const double near_ns = kNearIntervals * cadence.interval_ns;
  const auto lead_ns = [&](size_t other) { return Between(samples[other].time_ns, samples[0].time_ns); };
  const bool stray =
      samples.size() > 2 && (std::min(lead_ns(1), lead_ns(2)) > near_ns ||
                             -std::max(lead_ns(1), lead_ns(2)) > kLongestGap * cadence.interval_ns);
  if (stray) samples.erase(samples.begin());
  if (samples.size() > 1 && lead_ns(1) > 0 && lead_ns(1) < near_ns) std::swap(samples[0], samples[1]);
  return stray ? 1 : 0;
}

}  // namespace takens
