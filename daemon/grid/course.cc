#include "grid/course.h"

#include <algorithm>
#include <cmath>

#include "grid/slotter.h"

namespace takens {
namespace {

constexpr size_t kRunsLookedBack = 64;  // A bound on time.
constexpr double kOutageShare = 0.25;   // Of the leap that ends a detour, which an outage may lengthen.
constexpr double kExactShare = 1.0 / 64;
constexpr double kFarOverlap = 16;     // Times the longest gap that could explain it.
constexpr double kLeastSpacing = 0.7;  // In intervals. Closer samples may fall in one slot.

}  // namespace

Course::Course(std::optional<int64_t> before_ns, std::span<const LoggedSample> samples,
               std::optional<int64_t> next_ns, const Pace& pace)
    : samples_(samples), pace_(pace) {
  if (before_ns) runs_.push_back({0, *before_ns, *before_ns});
  for (size_t i = 0; i < samples.size(); ++i) {
    const int64_t time_ns = samples[i].sample.time_ns;
    if (samples[i].late) {
      // A backlog belongs to the run whose gap it fills.
      if (runs_.size() > 1 && time_ns > runs_.end()[-2].end_ns)
        runs_.back().start_ns = std::min(runs_.back().start_ns, time_ns);
      continue;
    }
    if (runs_.empty() || time_ns < runs_.back().end_ns ||
        (Between(runs_.back().end_ns, time_ns) > pace.near_ns && !samples[i].follows_cut))
      runs_.push_back({i, time_ns, time_ns});
    runs_.back().end_ns = time_ns;
  }

  Fit(next_ns);
}

// `bound_ns` is where the run after starts, by the clock that is trusted. That clock's stamps move by
// `shift_ns`.
void Course::Fit(std::optional<int64_t> bound_ns) {
  double shift_ns = 0;
  bool closing_up = false;
  const double least_ns = pace_.locked ? kLeastSpacing * pace_.interval_ns : 1;
  for (size_t i = runs_.size(); i-- > 0;) {
    Run& run = runs_[i];
    const double overlap_ns = bound_ns ? Between(*bound_ns, runs_[0].end_ns) : 0;
    closing_up = bound_ns && (Between(run.end_ns, *bound_ns) < least_ns || (closing_up && overlap_ns >= 0) ||
                              IsDetour(i, *bound_ns));
    if (!closing_up) {
      run.shift_ns = shift_ns;
      bound_ns = run.start_ns;
      continue;
    }
    run.shift_ns = shift_ns + Between(run.end_ns, *bound_ns) - pace_.interval_ns;
    if (overlap_ns > kFarOverlap * std::abs(Between(runs_[0].end_ns, run.start_ns))) {
      // No gap before it could explain so much, so the clock was set. This run's is trusted for those before
      // it.
      shift_ns = run.shift_ns;
      closing_up = false;
      bound_ns = run.start_ns;
      continue;
    }
    // The jitter of run after run must not add up to a slot.
    const double intervals = Between(run.start_ns, run.end_ns) / pace_.interval_ns;
    if (pace_.locked) run.intervals = std::round(intervals);
    bound_ns = Shifted(*bound_ns, -((pace_.locked ? run.intervals : intervals) + 1) * pace_.interval_ns);
  }
}

// Whether it starts before the end of an earlier run by as much as the clock then leaps ahead. The runs in
// the log may be detours themselves, so for them it must be just as much.
bool Course::IsDetour(size_t index, int64_t bound_ns) const {
  const Run& run = runs_[index];
  const double ahead_ns = Between(run.end_ns, bound_ns) - pace_.interval_ns;
  const auto left = [&](const Run& earlier, double tolerance) {
    const double back_ns = Between(run.start_ns, earlier.end_ns) + pace_.interval_ns;
    const double slack_ns = tolerance * ahead_ns + kJitterIntervals * pace_.interval_ns;
    return run.start_ns < earlier.end_ns && earlier.end_ns < bound_ns &&
           std::abs(back_ns - ahead_ns) <= slack_ns;
  };
  return (index > 0 && left(runs_[0], kOutageShare)) ||
         std::ranges::any_of(std::span(runs_).first(index).last(std::min(index, kRunsLookedBack)),
                             [&](const Run& earlier) { return left(earlier, kExactShare); });
}

const Course::Run& Course::RunOf(size_t sample) const {
  return *(std::ranges::upper_bound(runs_.begin() + 1, runs_.end(), sample, {}, &Run::first) - 1);
}

int64_t Course::TimeOf(size_t sample) const {
  const int64_t time_ns = samples_[sample].sample.time_ns;
  if (runs_.empty()) return time_ns;
  const Run& run = RunOf(sample);
  if (run.intervals == 0 || samples_[sample].late) return Shifted(time_ns, run.shift_ns);
  const double back =
      std::round(run.intervals * Between(time_ns, run.end_ns) / Between(run.start_ns, run.end_ns));
  return Shifted(Shifted(run.end_ns, run.shift_ns), -back * pace_.interval_ns);
}

double Course::ShiftBefore(size_t sample) const {
  if (runs_.empty()) return 0;
  return (sample == 0 ? runs_[0] : RunOf(sample - 1)).shift_ns;
}

std::optional<size_t> Course::FirstDifference(const Course& other) const {
  const auto change_ns = [](const Course& course, size_t sample) {
    return course.ShiftBefore(sample + 1) - course.ShiftBefore(sample);
  };
  std::optional<size_t> first;
  for (const Course* course : {this, &other}) {
    const auto differs = std::ranges::find_if(course->runs_, [&](const Run& run) {
      return std::abs(change_ns(*this, run.first) - change_ns(other, run.first)) > pace_.interval_ns / 2;
    });
    if (differs != course->runs_.end()) first = std::min(differs->first, first.value_or(SIZE_MAX));
  }
  return first;
}

std::optional<size_t> Course::LastRunIfMoved() const {
  return !runs_.empty() && runs_.back().shift_ns != 0 ? std::optional(runs_.back().first) : std::nullopt;
}

std::optional<size_t> Course::Interruption(int64_t next_ns, double waited_ns) const {
  double needed_ns = 0;
  for (size_t i = runs_.size(); i-- > 1;) {
    needed_ns += Between(runs_[i].start_ns, runs_[i].end_ns) + pace_.interval_ns;
    const double room_ns = Between(runs_[i - 1].end_ns, next_ns) - pace_.interval_ns;
    const bool sound = runs_[i - 1].shift_ns == runs_[0].shift_ns;
    const double slack_ns =
        sound ? kNearIntervals * pace_.interval_ns + waited_ns : kJitterIntervals * pace_.interval_ns;
    if (room_ns <= slack_ns && room_ns > -pace_.interval_ns && needed_ns > 2 * std::max(room_ns, waited_ns))
      return runs_[i].first;
  }
  return std::nullopt;
}

}  // namespace takens
