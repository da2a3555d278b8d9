#include "wire/point_times.h"

#include "text/duration.h"
#include "wire/forecast_rows.h"

namespace takens {
namespace {

// Streams that have gone are never named again, so past this all are forgotten. It holds 50,000 streams of
// 120 steps.
constexpr size_t kMostBytes = 64 << 20;
constexpr size_t kStreamOverheadBytes = 128;

// A time that is finer than any sensor stamps comes from averaging jitter. Rounding it, by a small part of
// a step, lets a writer that has just started agree with the one before.
int64_t PrecisionNs(const Forecast& forecast) {
  constexpr int64_t kFinestStampNs = 1000;
  constexpr int64_t kLeastRatio = 70;  // Under 100, so that a round step keeps its precision when it drifts.
  int64_t precision_ns = 1;
  if (forecast.start_time_ns.value_or(0) % kFinestStampNs == 0) return precision_ns;
  while (precision_ns < kSecondNs && precision_ns <= forecast.step_ns.value_or(0) / kLeastRatio)
    precision_ns *= 10;
  return precision_ns;
}

int64_t RoundedTo(int64_t precision_ns, int64_t time_ns) {
  const int64_t rest_ns = time_ns % precision_ns;
  const int64_t away_ns =
      2 * rest_ns / precision_ns * precision_ns;  // From zero, if the rest is half or more.
  int64_t rounded_ns = 0;
  return __builtin_add_overflow(time_ns - rest_ns, away_ns, &rounded_ns) ? time_ns : rounded_ns;
}

}  // namespace

std::vector<int64_t> PointTimes::Assign(std::string_view stream, const Forecast& forecast) {
  if (!forecast.start_time_ns) return {};
  const int64_t precision_ns = PrecisionNs(forecast);
  const int64_t reach_ns = forecast.step_ns.value_or(0) / 2;
  const std::scoped_lock lock(mutex_);
  if (bytes_ > kMostBytes) {
    latest_.clear();
    bytes_ = 0;
  }
  const auto [entry, is_new] = latest_.try_emplace(std::string(stream));
  std::vector<int64_t>& earlier = entry->second;

  std::vector<int64_t> times_ns;
  times_ns.reserve(forecast.prediction.values.size());
  auto next = earlier.begin();
  for (size_t k = 0; k < forecast.prediction.values.size(); ++k) {
    const std::optional<int64_t> time_ns = StepTimeNs(forecast, k);
    if (!time_ns) break;
    const auto lead_ns = [&] { return __int128_t{*next} - *time_ns; };
    while (next != earlier.end() && lead_ns() < -reach_ns) ++next;
    times_ns.push_back(next != earlier.end() && lead_ns() <= reach_ns ? *next++
                                                                      : RoundedTo(precision_ns, *time_ns));
  }
  if (is_new) bytes_ += kStreamOverheadBytes + stream.size();
  bytes_ += (times_ns.size() - earlier.size()) * sizeof(int64_t);
  return earlier = std::move(times_ns);
}

}  // namespace takens
