#include "wire/count_units.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "text/count_pace.h"
#include "text/duration.h"
#include "text/printable.h"

namespace takens {
namespace {

// A network's jitter is a large part of one interval, and a small part of a long measurement. The latter
// must be strict, or a recording that is replayed at speed would pass for a finer unit.
constexpr double kStepTolerance = 0.3;
constexpr double kLongTolerance = 0.03;
constexpr int64_t kLongMeasurementNs = 2 * kSecondNs;
// Later, some step of an irregular replay would fit by chance.
constexpr uint64_t kOpeningSteps = 8;
// 1990, and an uptime of a week in milliseconds. From here on, it takes a measured pace to rule out Unix
// time.
constexpr int64_t kLeastRecordedUnixSeconds = 631'152'000;
// The saved size of a count is within a factor of two, so only a clock that is set gets beyond this.
constexpr int64_t kLeapFactor = 4;

// A clock in the wrong time zone is still a Unix clock.
bool IsPresentTime(int64_t time_ns, std::optional<int64_t> arrival_ns) {
  return arrival_ns && std::abs(static_cast<double>(time_ns) - static_cast<double>(*arrival_ns)) < kDayNs;
}

std::optional<int64_t> UnitAtPace(double counted, std::optional<int64_t> from_ns,
                                  std::optional<int64_t> to_ns, double tolerance) {
  if (!from_ns || !to_ns) return std::nullopt;
  const auto passed_ns = static_cast<double>(*to_ns - *from_ns);
  for (const int64_t unit_ns : {kSecondNs, kMillisecondNs, kMicrosecondNs}) {
    if (std::abs(counted * static_cast<double>(unit_ns) - passed_ns) < tolerance * passed_ns) return unit_ns;
  }
  return std::nullopt;
}

}  // namespace

void CountUnits::Correct(DecodedBatch& batch, std::optional<int64_t> arrival_ns) {
  ++messages_;
  bool finer = false;
  for (const DoubtfulTime& time : batch.doubtful_times()) {
    if (time.basis == TimeBasis::kAssumedSeconds) finer |= Observe(batch, time.run, time.sample, arrival_ns);
  }
  if (finer) Rescale(batch);
}

bool CountUnits::ClockWasSet(std::string_view stream, int64_t count) {
  const SensorRecord* record = sensors_.Find(stream);
  if (record == nullptr || record->count_unit_ns == 0) return false;
  // Small counts are all alike, so that few writes are needed.
  const auto size_of = [](int64_t any) { return std::max(any, kLeastRecordedUnixSeconds / kLeapFactor); };
  const int64_t saved = size_of(record->count_size);
  const int64_t size = size_of(count);
  const bool leapt = size / kLeapFactor >= saved;
  if (size / 2 >= saved || size <= saved / 2) {
    sensors_.Update(stream, [&](SensorRecord& own) {
      own.count_size = count;
      if (leapt) own.count_unit_ns = 0;
    });
  }
  return leapt;
}

bool CountUnits::Observe(DecodedBatch& batch, size_t run, size_t sample, std::optional<int64_t> arrival_ns) {
  const std::string_view stream = batch.NameOf(run).stream;
  const int64_t time_ns = batch.TimeAt(run, sample);
  const int64_t count = time_ns / kSecondNs;
  const Mark now{static_cast<double>(count), arrival_ns};
  Track* track = tracks_.empty() ? nullptr : tracks_.Find(stream);
  if (ClockWasSet(stream, count)) {
    tracks_.Erase(stream);
    track = nullptr;
  }
  if (IsPresentTime(time_ns, arrival_ns)) {
    // An uptime passes through the present. A device whose clock has been set jumps to it.
    if (track == nullptr) return false;
    if (std::abs(now.count - track->latest.count) * kSecondNs > 7 * kDayNs) {
      tracks_.Erase(stream);
      return false;
    }
  }
  if (track == nullptr) {
    const SensorRecord* record = sensors_.Find(stream);
    const bool known = record != nullptr && record->count_unit_ns > 0;
    tracks_[stream] = {.unit_ns = known ? record->count_unit_ns : kSecondNs,
                       .latest = now,
                       .anchor = now,
                       .settled = known || time_ns % kSecondNs != 0,
                       .first_value = batch[run].samples.values[sample],
                       .first_count = count,
                       .first_message = messages_};
    return known;
  }

  // No device counts fractions of a millisecond.
  track->settled = track->settled || time_ns % kSecondNs != 0;
  const bool unclear =
      !track->settled && track->steps + 1 == kOpeningSteps && now.count > track->latest.count &&
      JudgeCountPace(track->latest.count, now.count - track->latest.count) != CountPace::kSeconds;
  const int64_t unit_ns = Judge(*track, now).value_or(track->unit_ns);
  if (std::exchange(track->unit_ns, unit_ns) != unit_ns) {
    track->first_is_owed = track->steps == 1 && track->first_message != messages_ && track->first_count != 0;
    sensors_.Update(stream, [&](SensorRecord& record) {
      record.count_unit_ns = unit_ns == kSecondNs ? 0 : unit_ns;
      record.count_size = count;
    });
    batch.Notify(fmt::format("the times of {} go up in units of {}, and are read so; see --time-unit",
                             Quoted(stream), FormatDuration(unit_ns)));
  } else if (unclear && !track->settled) {
    batch.Notify(fmt::format("the times of {} are read as seconds; if they are not, give --time-unit",
                             Quoted(stream)));
  }
  return unit_ns != kSecondNs;
}

std::optional<int64_t> CountUnits::Judge(Track& track, const Mark& now) {
  const Mark before = std::exchange(track.latest, now);
  const double step = now.count - before.count;
  if (step < 0 || !track.anchor.arrival_ns) track.anchor = now;
  if (step <= 0) return std::nullopt;
  const CountPace pace = JudgeCountPace(before.count, step);
  const bool unix_sized = before.count >= kLeastUnixSeconds;
  const bool may_be_finer = unix_sized ? pace == CountPace::kFinerThanSeconds : pace != CountPace::kSeconds;

  if (++track.steps <= kOpeningSteps && !track.settled) {
    std::optional<int64_t> unit_ns = UnitAtPace(step, before.arrival_ns, now.arrival_ns, kStepTolerance);
    if (unit_ns != kSecondNs && !may_be_finer) unit_ns.reset();
    // A queue that arrives at once shows no pace but its own.
    if (!unit_ns && track.steps == 1 && before.count < kLeastRecordedUnixSeconds &&
        pace == CountPace::kFinerThanSeconds)
      unit_ns = kMillisecondNs;
    track.settled = unit_ns.has_value();
    if (unit_ns) return unit_ns;
  }
  if (!now.arrival_ns || *now.arrival_ns - track.anchor.arrival_ns.value_or(0) < kLongMeasurementNs)
    return std::nullopt;
  const Mark anchor = std::exchange(track.anchor, now);
  const std::optional<int64_t> unit_ns =
      UnitAtPace(now.count - anchor.count, anchor.arrival_ns, now.arrival_ns, kLongTolerance);
  // A step of a few counts is as usual in either unit, so there the pace alone decides. Steps of one only
  // number the samples, at whatever pace.
  const bool short_step = !unix_sized && step > 1 && step * kSecondNs < kMinuteNs;
  return unit_ns == kSecondNs || may_be_finer || short_step ? unit_ns : std::nullopt;
}

void CountUnits::Rescale(DecodedBatch& batch) {
  for (const DoubtfulTime& time : batch.doubtful_times()) {
    const Track* track = tracks_.Find(batch.NameOf(time.run).stream);
    int64_t& time_ns = batch.TimeAt(time.run, time.sample);
    if (track != nullptr && time.basis == TimeBasis::kAssumedSeconds) time_ns /= kSecondNs / track->unit_ns;
  }
  // The stream then drops the first, mistaken stamp (CorrectsUnit).
  for (size_t run = 0; run < batch.size(); ++run) {
    Track* track = tracks_.Find(batch.NameOf(run).stream);
    if (track != nullptr && !batch[run].samples.times_ns.empty() &&
        std::exchange(track->first_is_owed, false))
      batch.Prepend(run, track->first_value, track->first_count * track->unit_ns);
  }
}

}  // namespace takens
