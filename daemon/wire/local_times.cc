#include "wire/local_times.h"

#include <cmath>

#include "text/duration.h"

namespace takens {
namespace {

// A small part of the half hour that is the shortest repeat: how far a sensor's clock may be from ours, and
// a saved time from the stream's latest.
constexpr int64_t kNearNs = 5 * kMinuteNs;

bool IsNear(int64_t a_ns, int64_t b_ns, int64_t near_ns = kNearNs) {
  return std::abs(static_cast<double>(a_ns) - static_cast<double>(b_ns)) < static_cast<double>(near_ns);
}

}  // namespace

void LocalTimes::Resolve(DecodedBatch& batch, std::optional<int64_t> arrival_ns) {
  for (const DoubtfulTime& time : batch.doubtful_times()) {
    if (time.basis != TimeBasis::kLocalClock) continue;
    const std::string_view stream = batch.NameOf(time.run).stream;
    int64_t& time_ns = batch.TimeAt(time.run, time.sample);
    const TimeZone::Moments moments = zone_.Resolve(time_ns);
    Track& track = tracks_[stream];
    time_ns = moments.earlier_ns == moments.later_ns ? moments.earlier_ns
                                                     : ChoosePass(stream, track, moments, arrival_ns);
    track.clock.Follow(time_ns);
    track.arrival_ns = arrival_ns.value_or(track.arrival_ns);
  }
}

int64_t LocalTimes::ChoosePass(std::string_view stream, Track& track, const TimeZone::Moments& moments,
                               std::optional<int64_t> arrival_ns) {
  const SensorRecord* record = sensors_.Find(stream);
  const int64_t saved_ns = record != nullptr ? record->repeated_hour_ns : 0;
  // Just before it, so that a repeat of the saved time keeps its pass.
  if (!track.clock.last_ns() && IsNear(saved_ns, moments.earlier_ns, kDayNs))
    track.clock.Follow(saved_ns - 1);

  int64_t time_ns = track.clock.Choose(moments);
  // After a silence there is little to continue, and a time that is the present says more.
  if (arrival_ns && !IsNear(*arrival_ns, track.arrival_ns)) {
    for (const int64_t pass_ns : {moments.earlier_ns, moments.later_ns}) {
      if (IsNear(pass_ns, *arrival_ns)) time_ns = pass_ns;
    }
  }
  if (!IsNear(time_ns, saved_ns))
    sensors_.Update(stream, [&](SensorRecord& own) { own.repeated_hour_ns = time_ns; });
  return time_ns;
}

}  // namespace takens
