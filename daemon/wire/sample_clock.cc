#include "wire/sample_clock.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "text/duration.h"

namespace takens {

void SampleClock::Stamp(std::string_view stream, int64_t arrival_ns, std::span<int64_t> times_ns) {
  Track& track = tracks_[stream];
  if (rate_hz_) {
    Count(track, arrival_ns, times_ns);
  } else {
    Spread(stream, track, arrival_ns, times_ns);
  }
  track.count += times_ns.size();
  track.arrival_ns = arrival_ns;
}

void SampleClock::Count(Track& track, int64_t arrival_ns, std::span<int64_t> times_ns) const {
  // A long double holds every int64, so the times never drift from the rate.
  const long double period_ns = kSecondNs / static_cast<long double>(*rate_hz_);
  const auto time_of = [period_ns](int64_t start_ns, long double index) {
    constexpr long double kFarthestNs = 9e18L;
    return std::llround(std::clamp(start_ns + index * period_ns, -kFarthestNs, kFarthestNs));
  };

  const long double last = times_ns.size() - 1;
  const long double lag_ns = arrival_ns - (track.start_ns + (track.count + last) * period_ns);
  const long double patience_ns = 5 * kSecondNs + 2 * times_ns.size() * period_ns;
  // A lag alone may be a backlog in which nothing was lost. An outage is a silence too.
  const bool outage = lag_ns > patience_ns && arrival_ns - track.arrival_ns > patience_ns;
  if (track.count == 0 || outage) track = {.start_ns = time_of(arrival_ns, -last)};
  for (size_t i = 0; i < times_ns.size(); ++i) times_ns[i] = time_of(track.start_ns, track.count + i);
}

int64_t SampleClock::Spacing(std::string_view stream, Track& track, int64_t arrival_ns, int64_t count) {
  constexpr uint64_t kSteadyMessages = 4;  // Few enough for a slow sensor, and more than chance gives.
  const SensorRecord* record = sensors_.Find(stream);
  const int64_t usual_ns = record != nullptr ? record->spacing_ns : 0;
  // A new stream's is unknown, and the grid would take an invented one for its step.
  if (track.count == 0) return std::min(usual_ns, arrival_ns / count);

  const int64_t spacing_ns = std::max<int64_t>((arrival_ns - track.arrival_ns) / count, 0);
  const auto is_like = [spacing_ns](int64_t other_ns) {
    return std::abs(spacing_ns - other_ns) <= other_ns / 4;
  };
  // Only a steady one is saved, so never an outage's.
  track.steady_messages =
      is_like(std::exchange(track.spacing_ns, spacing_ns)) ? track.steady_messages + 1 : 0;
  if (track.steady_messages == kSteadyMessages && !is_like(usual_ns))
    sensors_.Update(stream, [spacing_ns](SensorRecord& own) { own.spacing_ns = spacing_ns; });
  return spacing_ns;
}

void SampleClock::Spread(std::string_view stream, Track& track, int64_t arrival_ns,
                         std::span<int64_t> times_ns) {
  const auto count = static_cast<int64_t>(times_ns.size());
  const int64_t spacing_ns = count > 1 ? Spacing(stream, track, arrival_ns, count) : 0;
  for (int64_t i = 0; i < count; ++i) times_ns[i] = arrival_ns - (count - 1 - i) * spacing_ns;
}

}  // namespace takens
