#pragma once

#include <vector>

#include "grid/course.h"
#include "grid/grid_sink.h"

namespace takens {

// Makes guesses about time provisional. It keeps savepoints from before them and the samples since, as they
// were stamped, so that the stream can be rebuilt. Each guess becomes final once it has stood its trial.
class UndoLog {
 public:
  bool empty() const { return savepoints_.empty(); }
  // What it holds in memory, roughly.
  size_t bytes() const;
  std::span<const Savepoint> savepoints() const { return savepoints_; }
  // For Rollback, which revises them before a Rebuild.
  std::vector<Guess>& guesses() { return guesses_; }
  std::vector<LoggedSample>& rows() { return rows_; }
  // Whether its stamps have ever run backwards. If not, their course is as they are.
  bool has_set_back() const { return has_set_back_; }
  Course CourseTo(std::optional<int64_t> next_ns, const Course::Pace& pace) const;

  // Call these two just before acting.
  void NoteGuess(Guess guess, const StreamSettings& settings, const Slotter& slotter, const GridSink& sink);
  // Does nothing while it is empty, and nor do the next five.
  void Log(TimedValue sample, const Slotter& slotter);
  void LogLate(TimedValue sample);
  void LogBackfill(std::span<const double> values, std::span<const int64_t> times_ns);
  // The latest samples from this stamp on were not late after all.
  std::vector<TimedValue> TakeLate(int64_t first_ns);
  // The newest sample was the first of these.
  void ReplaceNewest(std::span<const TimedValue> samples);
  // The daemon's clock agrees with the sensor's.
  void ConfirmClock();

  // Replays the rows from `first_row` at the latest, on this course. Returns how many it is the first to
  // move.
  uint64_t Rebuild(uint64_t first_row, const Course& course, Slotter& slotter, GridSink& sink);

  void Transfer(Archive& archive);

 private:
  void Save(const StreamSettings& settings, const Slotter& slotter, const GridSink& sink);
  bool Thin(TimedValue sample, const Slotter& slotter);
  uint64_t LatestMark() const;
  void DropRowsPastSpan();
  void Replay(const Course& course, Slotter& slotter, ReplaySink& sink) const;
  void Prune();
  void Remove(size_t savepoint);

  std::vector<Savepoint> savepoints_;  // Oldest first, as are the next two.
  std::vector<Guess> guesses_;
  std::vector<LoggedSample> rows_;
  Gatherer last_row_;  // The samples in it, while more may join them.
  uint64_t most_rows_ = 0;
  bool has_set_back_ = false;
  double age_ns_ = 0;  // The time that the samples have covered, leaps left out.
  double next_expiry_ns_ = 0;
};

}  // namespace takens
