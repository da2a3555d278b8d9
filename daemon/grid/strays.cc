#include "grid/strays.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace takens {
namespace {

constexpr size_t kMostKept = 2 * kDefaultHistorySteps;  // Of each kind: a bound on memory.

constexpr double kIntervalError = 0.02;  // The share by which the sensor's interval may be misjudged.

}  // namespace

void Strays::Add(TimedValue sample) {
  if (latest_.size() >= kMostKept) latest_.erase(latest_.begin(), latest_.end() - kMostKept / 2);
  latest_.push_back(sample);
}

std::vector<TimedValue> Strays::TakeBefore(TimedValue next, const Slotter& slotter) {
  std::vector<TimedValue> strays = std::exchange(latest_, {});
  const double ahead_ns = slotter.AheadNs(next.time_ns);
  // Readings that come newest first have the right stamps.
  const auto breaks_descent = [&](const TimedValue& one, const TimedValue& after) {
    const double back_ns = Between(after.time_ns, one.time_ns);
    return back_ns <= 0 || back_ns > slotter.near_ns();
  };
  if (strays.size() > 1 && std::ranges::adjacent_find(strays, breaks_descent) == strays.end()) return {};
  // Behind the newest there is room for all, but repeats of its neighbours' times belong only if they lead
  // here.
  if (ahead_ns <= 0) {
    std::erase_if(strays, [&](const TimedValue& stray) {
      return std::abs(slotter.AheadNs(stray.time_ns)) <= slotter.near_ns() && stray.time_ns >= next.time_ns;
    });
  }
  const auto count = static_cast<double>(strays.size());
  double interval_ns = slotter.interval_ns();
  if (std::abs(ahead_ns / (count + 1) - interval_ns) < kIntervalError * interval_ns)
    interval_ns = ahead_ns / (count + 1);
  const double room = ahead_ns > 0 ? std::max(std::round(ahead_ns / interval_ns) - 1, 0.0) : count;
  const auto fitting = static_cast<size_t>(std::min(room, count));
  std::vector<TimedValue> restamped(strays.end() - fitting, strays.end());
  StampUpTo(Shifted(next.time_ns, -interval_ns), interval_ns, restamped);

  strays.resize(strays.size() - fitting);
  std::erase_if(strays, [&](const TimedValue& stray) { return stray.time_ns <= next.time_ns; });
  AddEarly(strays);
  return restamped;
}

void Strays::AddEarly(std::span<const TimedValue> samples) {
  if (samples.empty()) return;
  overtaken_ = 0;
  const auto added = early_.insert(early_.end(), samples.rbegin(), samples.rend());
  std::ranges::stable_sort(added, early_.end(), std::greater(), &TimedValue::time_ns);
  std::ranges::inplace_merge(early_, added, std::greater(), &TimedValue::time_ns);
  if (early_.size() > kMostKept) early_.erase(early_.begin(), early_.end() - kMostKept);
}

std::optional<TimedValue> Strays::TakeEarly(int64_t next_ns, const Slotter& slotter) {
  while (!early_.empty() && slotter.AheadNs(early_.back().time_ns) <= 0) early_.pop_back();
  if (early_.empty() || slotter.AheadNs(next_ns) <= kGapIntervals * slotter.interval_ns())
    return std::nullopt;
  const TimedValue sample = early_.back();
  if (Between(sample.time_ns, next_ns) < slotter.interval_ns() / 2 ||
      slotter.AheadNs(sample.time_ns) > slotter.near_ns()) {
    return std::nullopt;
  }
  early_.pop_back();
  return sample;
}

}  // namespace takens
