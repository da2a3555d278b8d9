#pragma once

#include <vector>

#include "grid/grid_sink.h"
#include "grid/guess_list.h"

namespace takens {

// Makes guesses about time provisional. It keeps savepoints from before them and
// the samples since, so that the stream can be rebuilt as if they had never been. Each becomes final once it
// has stood its trial.
class UndoLog {
 public:
  bool empty() const { return savepoints_.empty(); }
  const GuessList& guesses() const { return guesses_; }
  std::span<const TimedValue> rows() const { return rows_; }
  std::span<const Savepoint> savepoints() const { return savepoints_; }

  // Call these two just before acting.
  void NoteGuess(Guess guess, const StreamSettings& settings, const Slotter& slotter, const GridSink& sink);
  // Does nothing while it is empty, and nor do the next four.
  void Log(TimedValue sample, const Slotter& slotter);
  void LogLate(TimedValue sample);
  void LogBackfill(std::span<const double> values, std::span<const int64_t> times_ns);
  // The newest sample was the first of these.
  void ReplaceNewest(std::span<const TimedValue> samples);
  void ConfirmClock();

  // Rebuilds the stream without the guess, and returns the samples that came early.
  std::vector<TimedValue> RollBack(const GuessList::Refutation& refutation, Slotter& slotter, GridSink& sink);

  void Transfer(Archive& archive);

 private:
  void Save(const StreamSettings& settings, const Slotter& slotter, const GridSink& sink);
  bool Thin(TimedValue sample, const Slotter& slotter);
  void DropRowsPastSpan();
  void Replay(Slotter& slotter, ReplaySink& sink) const;
  void Prune();
  void Remove(size_t savepoint);

  std::vector<Savepoint> savepoints_;  // Oldest first.
  GuessList guesses_;
  std::vector<TimedValue> rows_;
  Gatherer last_row_;  // The samples in it, while more may join them.
  double next_expiry_ns_ = 0;
  double age_ns_ = 0;  // The time that the samples have covered, gaps left out.
};

}  // namespace takens
