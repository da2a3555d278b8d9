#include "grid/rollback.h"

#include <algorithm>

namespace takens {
namespace {

using enum Guess::Kind;

constexpr uint64_t kFewSamples = 8;      // So few after a gap do not prove what follows to be a backlog.
constexpr double kPaceTolerance = 0.25;  // Of single intervals, which jitter.
constexpr double kLongestQueue = 4;      // A queue is delivered within this many intervals.
constexpr double kRoundStepTolerance = 0.1;

bool IsAbout(double value, double other, double tolerance) {
  return std::abs(value - other) <= tolerance * other;
}

bool IsOpenRateGuess(const Guess& guess) { return guess.open && guess.kind == kRate; }

}  // namespace

Course::Pace Rollback::PaceOf(const Cadence& cadence) const {
  const GridPlan plan = ChoosePlan(cadence, slotter_.rules());
  const SlotClock& clock = *slotter_.clock();
  const auto step_ns = static_cast<double>(plan == clock.plan() ? clock.step_ns() : plan.step_ns);
  const bool locked = plan.placement == Placement::kLocked;
  const double interval_ns = locked ? InWholeSteps(cadence.interval_ns, step_ns) : cadence.interval_ns;
  // The undo log may hold one row for each gathered slot, anywhere in it.
  const double slots_ns = plan.placement == Placement::kGathered ? 2 * static_cast<double>(plan.step_ns) : 0;
  return {interval_ns, std::max(kNearIntervals * interval_ns, slots_ns), locked};
}

void Rollback::OnLeap(int64_t next_ns, std::optional<int64_t> arrival_ns) {
  const bool ahead = slotter_.AheadNs(next_ns) > 0;
  if (log_.empty() || (ahead && !log_.has_set_back())) return;

  const Course::Pace pace = PaceOf(slotter_.cadence());
  const Course old = log_.CourseTo(std::nullopt, pace);
  std::optional<size_t> first = old.Interruption(next_ns, 0);
  // Time passes while a file is sent, but far less than the file covers.
  if (const Guess& latest = log_.guesses().back(); !first && arrival_ns && latest.arrival_ns)
    first = old.Interruption(next_ns, Between(*latest.arrival_ns, *arrival_ns));
  if (first) SetAside(*first, next_ns);

  const Course course = log_.CourseTo(next_ns, pace);
  if (!first) first = course.FirstDifference(old);
  if (!first && ahead) first = course.LastRunIfMoved();
  if (first) Rebuild(kLeap, *first, course);
}

// The rows from here on interrupted the sensor's own. They came early, or late, or again.
void Rollback::SetAside(uint64_t first_row, int64_t next_ns) {
  std::vector<LoggedSample>& rows = log_.rows();
  std::vector<TimedValue> early;
  const auto kept = std::remove_if(rows.begin() + first_row, rows.end(), [&](LoggedSample& row) {
    row.late = row.sample.time_ns < next_ns;
    if (!row.late) early.push_back(row.sample);
    return !row.late;
  });
  rows.erase(kept, rows.end());
  strays_.AddEarly(early);
  std::erase_if(log_.guesses(),
                [&](const Guess& guess) { return guess.row >= first_row && guess.kind != kOpening; });
}

bool Rollback::OnRate(int64_t next_ns, const Cadence& cadence) {
  std::vector<Guess>& guesses = log_.guesses();
  const auto first = std::ranges::find_if(guesses, IsOpenRateGuess);
  if (first == guesses.end()) return false;
  // The history is resampled once, from before that guess, and not at all if the old cadence is back.
  const Guess refuted = *first;
  const bool restored = IsAbout(cadence.interval_ns, refuted.interval_ns, kSameRate);
  first->cadence = cadence;
  for (LoggedSample& row : std::span(log_.rows()).subspan(refuted.row)) row.off_cadence = true;
  guesses.erase(std::remove_if(first + (restored ? 0 : 1), guesses.end(),
                               [](const Guess& later) { return later.kind == kRate; }),
                guesses.end());
  const Course course = log_.CourseTo(next_ns, PaceOf(cadence));
  const auto changed = course.FirstDifference(log_.CourseTo(std::nullopt, PaceOf(slotter_.cadence())));
  Rebuild(kRate, std::min(refuted.row, changed.value_or(refuted.row)), course);
  return true;
}

bool Rollback::OnPause(int64_t next_ns) {
  std::vector<LoggedSample>& rows = log_.rows();
  std::vector<Guess>& guesses = log_.guesses();
  if (rows.size() < 3 || guesses.empty()) return false;
  const auto time_of = [&](size_t back) { return rows.rbegin()[back].sample.time_ns; };
  double interval_ns = Between(time_of(1), next_ns) / 2;
  if (!IsAbout(Between(time_of(0), next_ns), interval_ns, kPaceTolerance / 2)) return false;

  const double longest_ns =
      interval_ns * std::min(kLongestQueue, static_cast<double>(rows.size()) / kNearIntervals);
  if (guesses[0].kind != kOpening || !guesses[0].open ||
      Between(rows[0].sample.time_ns, time_of(2)) > longest_ns) {
    const auto first = std::ranges::find_if(guesses, IsOpenRateGuess);
    return first != guesses.end() && IsAbout(interval_ns, first->interval_ns, kPaceTolerance) &&
           OnRate(next_ns, RegularCadence(first->interval_ns));
  }

  // The stream opened with a queue.
  const auto round_ns = static_cast<double>(RoundStepAtMost((1 + kRoundStepTolerance) * interval_ns));
  if (IsAbout(round_ns, interval_ns, kRoundStepTolerance)) interval_ns = round_ns;
  for (size_t back = 2; back < rows.size(); ++back)
    rows.rbegin()[back] = {{rows.rbegin()[back].sample.value, Shifted(time_of(back - 1), -interval_ns)}};
  guesses.resize(1);
  guesses[0].cadence = RegularCadence(interval_ns);
  guesses[0].open = false;
  sink_.counters().restamped += rows.size() - 2;
  Rebuild(kRate, 0, log_.CourseTo(next_ns, PaceOf(guesses[0].cadence)));
  return true;
}

void Rollback::OnSample() {
  const auto repeated = std::ranges::find_if(log_.guesses(), [&](const Guess& guess) {
    return guess.fingerprint == slotter_.fingerprint() && guess.is_set_back() && guess.open &&
           guess.newest_ns == slotter_.newest().time_ns;
  });
  if (repeated == log_.guesses().end()) return;
  const uint64_t first_row = repeated->row;
  SetAside(first_row, INT64_MAX);
  Rebuild(kLeap, first_row, log_.CourseTo(std::nullopt, PaceOf(slotter_.cadence())));
}

// A clock that is put right comes back just where the samples since the gap would have brought it.
uint64_t Rollback::WitnessesAgainstGap(int64_t time_ns) const {
  const std::vector<Guess>& guesses = log_.guesses();
  const auto gap = std::find_if(guesses.rbegin(), guesses.rend(), [&](const Guess& guess) {
    const double into_gap_ns = Between(guess.newest_ns, time_ns);
    return guess.open && into_gap_ns > 0 && into_gap_ns <= guess.leap_ns;
  });
  if (gap == guesses.rend()) return 0;
  const double miss_ns = gap->leap_ns + slotter_.AheadNs(time_ns) - gap->interval_ns;
  // A row may stand for all the samples of a gathered slot.
  const CoveredTimes::Stretch since{Shifted(gap->newest_ns, gap->leap_ns + gap->interval_ns),
                                    slotter_.newest().time_ns};
  const uint64_t samples = std::max<uint64_t>(log_.rows().size() - gap->row,
                                              slotter_.covered().SamplesWithin(since, gap->interval_ns));
  if (std::abs(miss_ns) <= kJitterIntervals * gap->interval_ns || samples <= kFewSamples) return 1;
  // If there is no room for those samples before it, it is a backlog.
  return miss_ns > 0 ? samples + 1 : 0;
}

void Rollback::Rebuild(Guess::Kind kind, uint64_t first_row, const Course& course) {
  const uint64_t restamped = log_.Rebuild(first_row, course, slotter_, sink_);
  slotter_.RestartRate();
  sink_.NoteRollback(kind, restamped);
}

}  // namespace takens
