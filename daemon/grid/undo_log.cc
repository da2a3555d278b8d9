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

void UndoLog::NoteGuess(Guess guess, const StreamSettings& settings, const Slotter& slotter,
                        const GridSink& sink) {
  if (empty() || rows_.size() - savepoints_.back().row >= kSharedRows ||
      !savepoints_.back().backfills.empty() || !KeepsState(savepoints_.back().settings, settings)) {
    Save(settings, slotter, sink);
  }
  guess.row = rows_.size();
  guess.expiry_ns = age_ns_ + TrialNs(guess, slotter, sink);
  next_expiry_ns_ = std::min(next_expiry_ns_, guess.expiry_ns);
  guesses_.Add(guess);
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
  if (ahead_ns < 0) return LogLate(sample);
  age_ns_ += std::min(ahead_ns, slotter.near_ns());
  if (!Thin(sample, slotter)) rows_.push_back(sample);
  DropRowsPastSpan();
  if (guesses_.all().size() > kMostGuesses || rows_.size() > kRowsPerSlot * kMaxHistorySteps) Remove(0);
  if (age_ns_ >= next_expiry_ns_) Prune();
}

// Of a long unbroken run, a replay needs only the start and what would still be in the history.
void UndoLog::DropRowsPastSpan() {
  const Savepoint& newest = savepoints_.back();
  const uint64_t start = std::max({newest.row, newest.backfills.empty() ? 0 : newest.backfills.back().row,
                                   guesses_.all().empty() ? 0 : guesses_.all().back().row});
  if (start + kExactRows >= rows_.size()) return;
  const double span_ns = std::ranges::max(savepoints_ | std::views::transform(&Savepoint::span_ns));
  const auto age_ns = [&](const TimedValue& row) { return Between(row.time_ns, rows_.back().time_ns); };
  if (age_ns(rows_[start + 1]) <= (1 + 2 * kSpanMargin) * span_ns) return;
  const auto first = rows_.begin() + start + 1;
  rows_.erase(first, std::find_if(first, rows_.end(), [&](const TimedValue& row) {
                return age_ns(row) <= (1 + kSpanMargin) * span_ns;
              }));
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
      span_ns > 0 && !last_row_.empty() && sample.time_ns / span_ns == rows_.back().time_ns / span_ns;
  if (!joins) last_row_ = {};
  last_row_.Add(sample.value);
  if (joins && slotter.gathers()) rows_.back() = {last_row_.Value(slotter.rules().aggregate), sample.time_ns};
  return joins;
}

void UndoLog::LogLate(TimedValue sample) {
  if (empty()) return;
  guesses_.NoteBacklog(sample.time_ns);
  rows_.push_back(sample);
  last_row_ = {};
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
  if (rows_.size() > savepoints_.back().row) {
    guesses_.NoteShift(rows_.size() - 1, Between(rows_.back().time_ns, samples[0].time_ns));
    rows_.pop_back();
  }
  rows_.insert(rows_.end(), samples.begin(), samples.end());
  last_row_ = {};
}

void UndoLog::ConfirmClock() {
  if (guesses_.ConfirmClock()) Prune();
}

std::vector<TimedValue> UndoLog::RollBack(const GuessList::Refutation& refutation, Slotter& slotter,
                                          GridSink& sink) {
  const Guess guess = guesses_.all()[refutation.guess];
  std::vector<TimedValue> early;
  const uint64_t restamped =
      guesses_.Retract(refutation, slotter.clock()->plan().placement == Placement::kLocked, rows_, early);
  while (savepoints_.back().row > guess.row) Remove(savepoints_.size() - 1);
  for (Savepoint::Backfill& backfill : savepoints_.back().backfills)
    backfill.row = std::min<uint64_t>(backfill.row, rows_.size());
  last_row_ = {};

  Replay(slotter, sink.replay_sink());
  Prune();
  sink.NoteRollback(guess.kind, restamped);
  return early;
}

// From the newest savepoint, under the present settings, with the guesses that still stand.
void UndoLog::Replay(Slotter& slotter, ReplaySink& sink) const {
  const Savepoint& savepoint = savepoints_.back();
  const GridRules rules = std::exchange(slotter, savepoint.slotter).rules();
  sink.Restore(savepoint);
  slotter.Configure(rules, sink);
  sink.FollowSettings();

  auto guess = std::ranges::lower_bound(guesses_.all(), savepoint.row, {}, &Guess::row);
  auto backfill = savepoint.backfills.begin();
  for (uint64_t row = savepoint.row;; ++row) {
    for (; backfill != savepoint.backfills.end() && backfill->row == row; ++backfill)
      sink.Backfill(*backfill);
    if (row == rows_.size()) break;
    const TimedValue sample = rows_[row];
    for (; guess != guesses_.all().end() && guess->row == row; ++guess) {
      if (guess->kind != Guess::Kind::kLeap) slotter.FollowRate(guess->cadence, sample.time_ns, sink);
      if (guess->is_set_back()) slotter.Jump(sample.time_ns, sink);
    }
    sink.ExpectSamples(rows_.size() - row - 1);
    slotter.Put(sample, sink);
  }
}

// Keeps the savepoints that the guesses on trial would be undone from.
void UndoLog::Prune() {
  next_expiry_ns_ = guesses_.Expire(age_ns_);
  for (size_t i = savepoints_.size(); i-- > 0;) {
    const uint64_t end = i + 1 < savepoints_.size() ? savepoints_[i + 1].row : UINT64_MAX;
    const auto needs = [&](const Guess& guess) {
      return guess.standing != Guess::Standing::kFinal && guess.row >= savepoints_[i].row && guess.row < end;
    };
    if (std::ranges::none_of(guesses_.all(), needs)) Remove(i);
  }
}

void UndoLog::Remove(size_t savepoint) {
  if (savepoint > 0) {
    std::ranges::move(savepoints_[savepoint].backfills,
                      std::back_inserter(savepoints_[savepoint - 1].backfills));
  }
  savepoints_.erase(savepoints_.begin() + savepoint);
  if (empty()) {
    *this = {};
    return;
  }
  const uint64_t unneeded = savepoints_[0].row;
  rows_.erase(rows_.begin(), rows_.begin() + unneeded);
  if (rows_.empty()) last_row_ = {};
  guesses_.DropBefore(unneeded);
  for (Savepoint& each : savepoints_) {
    each.row -= unneeded;
    for (Savepoint::Backfill& backfill : each.backfills) backfill.row -= unneeded;
  }
}

void UndoLog::Transfer(Archive& archive) {
  archive(1, savepoints_)(2, guesses_)(3, rows_)(4, last_row_)(5, age_ns_)(6, next_expiry_ns_);
  if (!archive.loading()) return;
  std::vector<uint64_t> marks;
  for (const Savepoint& savepoint : savepoints_) {
    marks.push_back(savepoint.row);
    for (const Savepoint::Backfill& backfill : savepoint.backfills) marks.push_back(backfill.row);
  }
  marks.push_back(rows_.size());
  const std::span<const Guess> guesses = guesses_.all();
  archive.Require(marks[0] == 0 && std::ranges::is_sorted(marks) && savepoints_.size() <= kMostSavepoints &&
                      std::ranges::is_sorted(guesses, {}, &Guess::row) && std::isfinite(age_ns_) &&
                      (guesses.empty() || (!empty() && guesses.back().row <= rows_.size())),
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
