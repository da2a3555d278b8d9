#include "grid/guess_list.h"

#include <algorithm>

namespace takens {
namespace {

using enum Guess::Kind;
using enum Guess::Standing;
using enum GuessList::Refutation::Finding;

// A clock that is put right misses its old course by up to so many intervals,
constexpr double kJitterIntervals = 2;
constexpr double kLeftOver = 1.0 / 64;  // or by this share of the leap, for an outage.
constexpr double kYoungIntervals =
    8;  // So few samples after a gap do not prove what follows to be a backlog.
constexpr double kPaceTolerance = 0.25;  // Of single intervals, which jitter.
constexpr double kLongestQueue = 4;      // A queue is delivered within this many intervals.
constexpr double kRoundStepTolerance = 0.1;

bool IsAbout(double value, double other, double tolerance) {
  return std::abs(value - other) <= tolerance * other;
}

}  // namespace

// Leaps that cancel were faults of the clock. What is left of their sum, the balance, is time that has really
// passed without readings or, if negative, time that the rows need and do not have.
std::optional<GuessList::Refutation> GuessList::FindClock(int64_t next_ns, const Slotter& slotter,
                                                          std::optional<int64_t> arrival_ns,
                                                          bool exact) const {
  const double leap_ns = slotter.AheadNs(next_ns) - slotter.interval_ns();
  double balance_ns = leap_ns;
  double least_ns = HUGE_VAL;
  std::optional<Refutation> best;
  for (size_t i = guesses_.size(); i-- > 0;) {
    const Guess& guess = guesses_[i];
    if (guess.kind != kLeap) continue;
    balance_ns += guess.leap_ns;
    const double room_ns = Between(guess.newest_ns, next_ns);
    const double near_ns = kNearIntervals * guess.interval_ns;
    if (guess.standing == kFinal || room_ns < -near_ns || std::abs(balance_ns) + near_ns >= least_ns)
      continue;

    const double rows_ns = room_ns - balance_ns - guess.interval_ns;
    const double waited_ns = arrival_ns && guess.arrival_ns ? Between(*guess.arrival_ns, *arrival_ns) : 0;
    const bool resumes =
        balance_ns < -rows_ns / 2 && room_ns <= near_ns + (rows_ns > 2 * waited_ns ? waited_ns : 0);
    const bool cancels =
        std::abs(balance_ns) <= std::max(kJitterIntervals * guess.interval_ns, kLeftOver * std::abs(leap_ns));
    const bool young = rows_ns <= kYoungIntervals * guess.interval_ns;
    const bool in_gap = guess.standing == kOpen && room_ns > 0 && room_ns <= guess.leap_ns;
    if (exact ? !(in_gap && (cancels || (resumes && young))) : !(cancels || resumes)) continue;
    least_ns = std::abs(balance_ns);
    best = {i, resumes ? kOtherRows : kWrongStamps, next_ns, guess.interval_ns};
    if (resumes) break;
  }
  return best;
}

std::optional<GuessList::Refutation> GuessList::FindRate(int64_t next_ns, double interval_ns,
                                                         double tolerance) const {
  for (size_t i = guesses_.size(); i-- > 0;) {
    if (guesses_[i].kind == kRate && guesses_[i].standing != kFinal &&
        IsAbout(interval_ns, guesses_[i].interval_ns, tolerance))
      return Refutation{i, kOldRate, next_ns, guesses_[i].interval_ns};
  }
  return std::nullopt;
}

std::optional<GuessList::Refutation> GuessList::FindPace(int64_t next_ns,
                                                         std::span<const TimedValue> rows) const {
  if (rows.size() < 2 || guesses_.empty()) return std::nullopt;
  const double interval_ns = Between(rows.end()[-2].time_ns, next_ns) / 2;
  if (!IsAbout(Between(rows.back().time_ns, next_ns), interval_ns, kPaceTolerance / 2)) return std::nullopt;
  if (guesses_[0].kind != kOpening || guesses_[0].standing == kFinal || guesses_[0].row + 2 >= rows.size() ||
      Between(rows[guesses_[0].row].time_ns, rows.end()[-3].time_ns) >
          interval_ns * std::min(kLongestQueue, static_cast<double>(rows.size()) / kNearIntervals)) {
    return FindRate(next_ns, interval_ns, kPaceTolerance);
  }
  const auto round_ns = static_cast<double>(RoundStepAtMost((1 + kRoundStepTolerance) * interval_ns));
  return Refutation{0, kQueue, next_ns,
                    IsAbout(round_ns, interval_ns, kRoundStepTolerance) ? round_ns : interval_ns};
}

std::optional<GuessList::Refutation> GuessList::FindResend(const Slotter& slotter) const {
  const auto found = std::ranges::find_if(guesses_, [&](const Guess& guess) {
    return guess.fingerprint == slotter.fingerprint() && guess.is_set_back() && guess.standing != kFinal &&
           guess.newest_ns == slotter.newest().time_ns;
  });
  if (found == guesses_.end()) return std::nullopt;
  return Refutation{static_cast<size_t>(found - guesses_.begin()), kOtherRows, found->newest_ns,
                    found->interval_ns};
}

uint64_t GuessList::Retract(const Refutation& refutation, bool locked, std::vector<TimedValue>& rows,
                            std::vector<TimedValue>& early) {
  const auto refuted = guesses_.begin() + refutation.guess;
  const Guess guess = *refuted;
  const auto since = rows.begin() + guess.row;
  switch (refutation.finding) {
    case kWrongStamps:
      return Restamp(refutation, rows, locked);
    case kOtherRows: {
      std::stable_sort(since, rows.end(), [](auto a, auto b) { return a.time_ns < b.time_ns; });
      const auto after = [&](int64_t time_ns) {
        return std::ranges::upper_bound(since, rows.end(), time_ns, {}, &TimedValue::time_ns);
      };
      early.assign(after(Shifted(refutation.next_ns, -guess.interval_ns / 2)), rows.end());
      rows.resize(rows.size() - early.size());
      rows.erase(rows.begin() + guess.row,
                 std::ranges::upper_bound(rows.begin() + guess.row, rows.end(), guess.newest_ns, {},
                                          &TimedValue::time_ns));
      guesses_.erase(refuted, guesses_.end());
      return 0;
    }
    case kOldRate:
      // What passed for gaps at the other rate may be the sensor's ordinary intervals.
      guesses_.erase(
          std::remove_if(refuted, guesses_.end(),
                         [&](const Guess& later) {
                           return later.kind == kRate ||
                                  (later.leap_ns > 0 && later.leap_ns <= kNearIntervals * guess.interval_ns);
                         }),
          guesses_.end());
      return 0;
    case kQueue:
      break;
  }
  const std::span<TimedValue> queue(since, rows.end() - 1);
  StampUpTo(queue.back().time_ns, refutation.interval_ns, queue);
  refuted->cadence = {
      .interval_ns = refutation.interval_ns, .finest_ns = refutation.interval_ns, .regular = true};
  refuted->kind = kRate;
  refuted->standing = kFinal;
  guesses_.erase(refuted + 1, guesses_.end());
  return queue.size() - 1;
}

// The rows close up behind the next sample, so that any real gap comes before them: clocks go wrong at a
// boot.
uint64_t GuessList::Restamp(const Refutation& refutation, std::span<TimedValue> rows, bool locked) {
  const uint64_t first_row = guesses_[refutation.guess].row;
  int64_t next_ns = refutation.next_ns;
  uint64_t end = rows.size();
  for (size_t i = guesses_.size(); i-- > refutation.guess;) {
    const Guess guess = guesses_[i];
    if (guess.kind != kLeap) continue;
    const std::span<TimedValue> run = rows.subspan(guess.row, end - guess.row);
    if (!run.empty()) {
      const int64_t last_ns = std::ranges::max(run, {}, &TimedValue::time_ns).time_ns;
      const int64_t due_ns = Shifted(next_ns, -guess.interval_ns);
      for (TimedValue& row : run) {
        // Two stamps' jitter and a third's could add up to a slot.
        const double offset_ns = Between(last_ns, row.time_ns);
        row.time_ns = Shifted(
            due_ns, locked ? std::round(offset_ns / guess.interval_ns) * guess.interval_ns : offset_ns);
      }
      next_ns = run[0].time_ns;
    }
    end = guess.row;
    const double gap_ns = Between(guess.newest_ns, next_ns) - guess.interval_ns;
    // What is left of the leap stands, or rows would fall on slots that are taken.
    if (i == refutation.guess &&
        (gap_ns > kNearIntervals * guess.interval_ns || gap_ns < -guess.interval_ns / 2)) {
      guesses_[i].leap_ns = gap_ns;
    } else {
      guesses_.erase(guesses_.begin() + i);
    }
  }
  return rows.size() - first_row;
}

void GuessList::NoteBacklog(int64_t time_ns) {
  for (Guess& guess : guesses_) {
    const double into_gap_ns = Between(guess.newest_ns, time_ns);
    if (guess.standing == kOpen && into_gap_ns > 0 && into_gap_ns < guess.leap_ns)
      guess.standing = kBacklogged;
  }
}

bool GuessList::ConfirmClock() {
  bool settled = false;
  for (Guess& guess : guesses_) {
    if (guess.kind != kLeap || guess.vouched || guess.standing == kFinal) continue;
    guess.standing = kFinal;
    settled = true;
  }
  return settled;
}

double GuessList::Expire(double age_ns) {
  double next_ns = HUGE_VAL;
  for (Guess& guess : guesses_) {
    if (age_ns >= guess.expiry_ns) guess.standing = kFinal;
    if (guess.standing != kFinal) next_ns = std::min(next_ns, guess.expiry_ns);
  }
  return next_ns;
}

void GuessList::NoteShift(uint64_t row, double by_ns) {
  if (!guesses_.empty() && guesses_.back().row == row && guesses_.back().leap_ns > 0)
    guesses_.back().leap_ns = std::max(guesses_.back().leap_ns + by_ns, 0.0);
}

void GuessList::DropBefore(uint64_t row) {
  std::erase_if(guesses_, [&](const Guess& guess) { return guess.row < row; });
  for (Guess& guess : guesses_) guess.row -= row;
}

}  // namespace takens
