#include "grid/undo_log.h"

#include <algorithm>
#include <utility>

#include "text/duration.h"

namespace takens {
namespace {

// These bound its memory.
constexpr size_t kMostSavepoints = 3;
constexpr size_t kMostGuesses = 4096;
constexpr size_t kMostBackfillRows = 4'000'000;
constexpr size_t kExactRows = 1024;  // Later samples are thinned to what the slots can hold:
constexpr int64_t kRowsPerSlot = 4;  // so many rows for a slot that takes one sample.
constexpr double kSpanMargin =
    0.125;  // Rows are kept for this share longer than a span, and go so many at a time.
constexpr uint64_t kSharedRows = 64;  // Guesses as close as this share a savepoint.

// A trial lasts for the span of the history, by when nothing that it displaced would be left, but for these.
constexpr double kDrasticTrialSpans =
    16;  // The samples after such a leap may be a long file, sent by mistake.
constexpr double kOpeningTrialNs = kMinuteNs;  // No queue takes longer to deliver.

int64_t StepNs(const Slotter& slotter) { return slotter.clock() ? slotter.clock()->plan().step_ns : 1; }

double SpanNs(const Slotter& slotter, const GridSink& sink) {
  if (!slotter.clock()) return kOpeningTrialNs;
  return static_cast<double>(sink.history().capacity()) * static_cast<double>(StepNs(slotter));
}

double TrialNs(const Guess& guess, const Slotter& slotter, const GridSink& sink) {
  if (guess.kind == Guess::Kind::kOpening)
    return std::min(kOpeningTrialNs,
                    static_cast<double>(sink.history().capacity()) * guess.cadence.interval_ns);
  const double span_ns = SpanNs(slotter, sink);
  const bool drastic = !guess.vouched && (guess.is_set_back() || guess.leap_ns > span_ns / 2);
  return drastic ? kDrasticTrialSpans * span_ns : span_ns;
}

}  // namespace

size_t UndoLog::bytes() const {
  size_t bytes = rows_.capacity() * sizeof(LoggedSample) + guesses_.capacity() * sizeof(Guess);
  for (const Savepoint& savepoint : savepoints_) {
    bytes += savepoint.stream.capacity();
    for (const Savepoint::Backfill& backfill : savepoint.backfills)
      bytes += backfill.values.size() * sizeof(TimedValue);
  }
  return bytes;
}

void UndoLog::NoteGuess(Guess guess, const StreamSettings& settings, const Slotter& slotter,
                        const GridSink& sink) {
  if (empty() || rows_.size() - savepoints_.back().row >= kSharedRows ||
      !savepoints_.back().backfills.empty() || !KeepsState(savepoints_.back().settings, settings)) {
    Save(settings, slotter, sink);
  }
  guess.row = rows_.size();
  guess.expiry_ns = age_ns_ + TrialNs(guess, slotter, sink);
  next_expiry_ns_ = std::min(next_expiry_ns_, guess.expiry_ns);
  guesses_.push_back(guess);
  has_set_back_ = has_set_back_ || guess.is_set_back();
  most_rows_ = std::max<uint64_t>(most_rows_, (kRowsPerSlot + 1) * sink.history().capacity() + kMostGuesses);
  last_row_ = {};
}

void UndoLog::Save(const StreamSettings& settings, const Slotter& slotter, const GridSink& sink) {
  savepoints_.push_back({settings, slotter, sink.Save(), SpanNs(slotter, sink), rows_.size(), {}});
  if (savepoints_.size() <= kMostSavepoints) return;
  // An earlier savepoint can stand in for a later one, at the cost of a longer replay.
  Remove(std::ranges::min(std::views::iota(size_t{1}, kMostSavepoints), {},
                          [&](size_t i) { return savepoints_[i].row - savepoints_[i - 1].row; }));
}

void UndoLog::Log(TimedValue sample, const Slotter& slotter) {
  if (empty()) return;
  const double ahead_ns = slotter.AheadNs(sample.time_ns);
  // Stamps that race must not end the trial of the guess that they caused.
  if (ahead_ns > 0)
    age_ns_ += std::min(
        ahead_ns, savepoints_[0].slotter.clock() ? savepoints_[0].slotter.near_ns() : slotter.near_ns());
  if (!Thin(sample, slotter)) rows_.push_back({sample, ahead_ns < 0});
  if (rows_.back().late) last_row_ = {};
  DropRowsPastSpan();
  if (guesses_.size() > kMostGuesses || rows_.size() > most_rows_) Remove(0);
  if (age_ns_ >= next_expiry_ns_) Prune();
}

// Of a long unbroken run, a replay needs only the start and what would still be in the history.
void UndoLog::DropRowsPastSpan() {
  const uint64_t start = LatestMark();
  if (start + kExactRows >= rows_.size()) return;
  const double span_ns = std::ranges::max(savepoints_ | std::views::transform(&Savepoint::span_ns));
  const auto age_ns = [&](const LoggedSample& row) {
    return Between(row.sample.time_ns, rows_.back().sample.time_ns);
  };
  if (age_ns(rows_[start + 1]) <= (1 + 2 * kSpanMargin) * span_ns) return;
  const auto first = rows_.begin() + start + 1;
  const auto kept = std::find_if(first, rows_.end(), [&](const LoggedSample& row) {
    return age_ns(row) <= (1 + kSpanMargin) * span_ns;
  });
  rows_.erase(first, kept)->follows_cut = true;
}

// Returns whether the sample has joined the last row.
bool UndoLog::Thin(TimedValue sample, const Slotter& slotter) {
  if (rows_.size() < kExactRows) return false;
  int64_t span_ns = slotter.rules().hold ? 0 : StepNs(slotter) / (slotter.gathers() ? 1 : kRowsPerSlot);
  for (const Savepoint& savepoint : savepoints_) {
    if (StepNs(savepoint.slotter) < StepNs(slotter))
      span_ns = std::min(span_ns, StepNs(savepoint.slotter) / kRowsPerSlot);
  }
  const bool joins =
      span_ns > 0 && !last_row_.empty() && sample.time_ns / span_ns == rows_.back().sample.time_ns / span_ns;
  if (!joins) last_row_ = {};
  last_row_.AddAround(slotter.rules().wrap, sample.value);
  if (joins && slotter.gathers()) {
    LoggedSample& row = rows_.back();
    const int64_t last_ns = std::max(row.sample.time_ns, sample.time_ns);
    row.count = static_cast<uint32_t>(last_row_.count());
    row.span_ns += Between(row.sample.time_ns, last_ns);
    row.sample = {last_row_.Value(slotter.rules().aggregate), last_ns};
  }
  return joins;
}

void UndoLog::LogLate(TimedValue sample) {
  if (empty()) return;
  rows_.push_back({sample, /*late=*/true});
  last_row_ = {};
  if (rows_.size() > most_rows_) Remove(0);
}

std::vector<TimedValue> UndoLog::TakeLate(int64_t first_ns) {
  std::vector<TimedValue> taken;
  for (; !empty() && rows_.size() > LatestMark() && rows_.back().late &&
         rows_.back().sample.time_ns >= first_ns;
       rows_.pop_back()) {
    taken.push_back(rows_.back().sample);
  }
  return taken;
}

// The last row that anything refers to.
uint64_t UndoLog::LatestMark() const {
  const Savepoint& newest = savepoints_.back();
  return std::max(
      {newest.row, newest.backfills.empty() ? 0 : newest.backfills.back().row, guesses_.back().row});
}

void UndoLog::LogBackfill(std::span<const double> values, std::span<const int64_t> times_ns) {
  if (empty()) return;
  std::vector<Savepoint::Backfill>& backfills = savepoints_.back().backfills;
  backfills.push_back({rows_.size(), {values.begin(), values.end()}, {times_ns.begin(), times_ns.end()}});
  size_t count = 0;
  for (const Savepoint::Backfill& each : backfills) count += each.values.size() + kExactRows;
  // So much new history outweighs any that was set aside.
  if (count > kMostBackfillRows) *this = {};
}

void UndoLog::ReplaceNewest(std::span<const TimedValue> samples) {
  if (empty()) return;
  if (rows_.size() > LatestMark()) rows_.pop_back();
  for (const TimedValue& sample : samples) rows_.push_back({sample});
  last_row_ = {};
}

void UndoLog::ConfirmClock() {
  bool settled = false;
  for (Guess& guess : guesses_) {
    if (guess.kind == Guess::Kind::kLeap && !guess.vouched) settled |= std::exchange(guess.open, false);
  }
  if (settled) Prune();
}

Course UndoLog::CourseTo(std::optional<int64_t> next_ns, const Course::Pace& pace) const {
  const Slotter& before = savepoints_[0].slotter;
  return {before.clock() ? std::optional(before.newest().time_ns) : std::nullopt, rows_, next_ns, pace};
}

uint64_t UndoLog::Rebuild(uint64_t first_row, const Course& course, Slotter& slotter, GridSink& sink) {
  guesses_.push_back({.open = false, .row = rows_.size()});  // A new run starts here.
  while (savepoints_.back().row > first_row) Remove(savepoints_.size() - 1);
  for (Savepoint::Backfill& backfill : savepoints_.back().backfills)
    backfill.row = std::min<uint64_t>(backfill.row, rows_.size());
  last_row_ = {};
  Replay(course, slotter, sink.replay_sink());

  uint64_t moved = 0;
  for (uint64_t row = first_row; row < rows_.size(); ++row) {
    if (rows_[row].restamped || course.TimeOf(row) == rows_[row].sample.time_ns) continue;
    rows_[row].restamped = true;
    ++moved;
  }
  // This may be wrong in its turn, so its trial starts afresh.
  has_set_back_ = true;
  const bool past_moved = course.ShiftBefore(0) != 0;
  for (Guess& guess : guesses_) {
    guess.row = std::min<uint64_t>(guess.row, rows_.size());
    if (guess.row >= first_row)
      guess.expiry_ns = age_ns_ + (past_moved ? kDrasticTrialSpans : 1) * SpanNs(slotter, sink);
  }
  Prune();
  return moved;
}

// From the newest savepoint, under the present settings.
void UndoLog::Replay(const Course& course, Slotter& slotter, ReplaySink& sink) const {
  const Savepoint& savepoint = savepoints_.back();
  const GridRules rules = std::exchange(slotter, savepoint.slotter).rules();
  sink.Restore(savepoint);
  slotter.Configure(rules, sink);
  sink.FollowSettings();
  if (const double shift_ns = course.ShiftBefore(savepoint.row); shift_ns != 0 && slotter.clock())
    slotter.Shift(shift_ns);

  auto guess = std::ranges::lower_bound(guesses_, savepoint.row, {}, &Guess::row);
  auto backfill = savepoint.backfills.begin();
  for (uint64_t row = savepoint.row;; ++row) {
    for (; backfill != savepoint.backfills.end() && backfill->row == row; ++backfill)
      sink.Backfill(*backfill);
    if (row == rows_.size()) break;
    const TimedValue sample{rows_[row].sample.value, course.TimeOf(row)};
    for (; guess != guesses_.end() && guess->row == row; ++guess) {
      if (guess->kind != Guess::Kind::kLeap) slotter.FollowRate(guess->cadence, sample.time_ns, sink);
    }
    // A longer leap is a jump of the clock, which makes no slots.
    const double slots_left =
        Between(sample.time_ns, course.TimeOf(rows_.size() - 1)) / static_cast<double>(StepNs(slotter));
    sink.ExpectSlots(slots_left > kLongestGap ? rows_.size() - row - 1 : Rounded(std::max(slots_left, 0.0)));
    slotter.Put(sample, sink, rows_[row].count, rows_[row].off_cadence);
    if (rows_[row].span_ns > 0)
      slotter.NoteCovered({Shifted(sample.time_ns, -rows_[row].span_ns), sample.time_ns});
  }
}

// Keeps the savepoints that the guesses on trial would be undone from.
void UndoLog::Prune() {
  next_expiry_ns_ = HUGE_VAL;
  for (Guess& guess : guesses_) {
    guess.open = guess.open && age_ns_ < guess.expiry_ns;
    if (guess.open) next_expiry_ns_ = std::min(next_expiry_ns_, guess.expiry_ns);
  }
  for (size_t i = savepoints_.size(); i-- > 0 && !empty();) {
    const uint64_t end = i + 1 < savepoints_.size() ? savepoints_[i + 1].row : UINT64_MAX;
    const auto needs = [&](const Guess& guess) {
      return guess.open && guess.row >= savepoints_[i].row && guess.row < end;
    };
    if (std::ranges::none_of(guesses_, needs)) Remove(i);
  }
}

void UndoLog::Remove(size_t savepoint) {
  if (savepoint > 0) {
    std::ranges::move(savepoints_[savepoint].backfills,
                      std::back_inserter(savepoints_[savepoint - 1].backfills));
  }
  savepoints_.erase(savepoints_.begin() + savepoint);
  if (empty() || guesses_.back().row < savepoints_[0].row) {
    *this = {};
    return;
  }
  const uint64_t unneeded = savepoints_[0].row;
  rows_.erase(rows_.begin(), rows_.begin() + unneeded);
  if (rows_.empty()) last_row_ = {};
  std::erase_if(guesses_, [&](const Guess& guess) { return guess.row < unneeded; });
  for (Guess& guess : guesses_) guess.row -= unneeded;
  for (Savepoint& each : savepoints_) {
    each.row -= unneeded;
    for (Savepoint::Backfill& backfill : each.backfills) backfill.row -= unneeded;
  }
}

void UndoLog::Transfer(Archive& archive) {
  archive(1, savepoints_)(2, guesses_)(3, rows_)(4, last_row_)(5, age_ns_)(6, next_expiry_ns_)(7, most_rows_)(
      8, has_set_back_);
  if (!archive.loading()) return;
  std::vector<uint64_t> marks;
  for (const Savepoint& savepoint : savepoints_) {
    marks.push_back(savepoint.row);
    for (const Savepoint::Backfill& backfill : savepoint.backfills) marks.push_back(backfill.row);
  }
  marks.push_back(rows_.size());
  const std::span<const Guess> guesses = guesses_;
  archive.Require(marks[0] == 0 && std::ranges::is_sorted(marks) && savepoints_.size() <= kMostSavepoints &&
                      std::ranges::is_sorted(guesses, {}, &Guess::row) && std::isfinite(age_ns_) &&
                      guesses.empty() == empty() && (empty() || guesses.back().row <= rows_.size()),
                  "the undo log is out of order");
  // A replay must have a clock by its first row.
  for (const Savepoint& savepoint : savepoints_) {
    archive.Require(
        savepoint.slotter.clock() || (savepoint.row == 0 && !guesses.empty() && guesses[0].row == 0 &&
                                      guesses[0].kind != Guess::Kind::kLeap),
        "a savepoint has no grid");
  }
}

}  // namespace takens
