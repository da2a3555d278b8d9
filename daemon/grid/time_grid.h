#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "grid/arrival_queue.h"
#include "grid/drop_watch.h"
#include "grid/rollback.h"
#include "grid/waiting_run.h"

namespace takens {

// Turns samples with any stamps, in any order, into evenly spaced slots. It decides which stamps to believe,
// and the slotter places them. A sample that it doubts waits, and what it guesses goes in the undo log.
class TimeGrid {
 public:
  enum class State : uint8_t {
    kUntimed,        // No sample has had a time, and each value is a slot.
    kOpening,        // The first samples with times wait until they show the sensor's cadence.
    kOpeningOnGrid,  // They still wait, though there is a grid. The next sample or tick places them.
    kRunning,
  };

  // The settings must outlive it. After changing them, configure the slotter.
  explicit TimeGrid(const StreamSettings& settings) : settings_(settings), slotter_(GridRules(settings)) {}

  // When the samples that follow arrived, if known. Time that has really passed vouches for a gap.
  void SetArrival(std::optional<int64_t> arrival_ns) { arrival_ns_ = arrival_ns; }
  void Add(TimedValue sample, GridSink& sink);
  void AddUntimed(double value, GridSink& sink);
  // No sample will come to confirm a gap, so any but an outlandish one is believed.
  void Finish(GridSink& sink);

  // Places the samples that no others have followed and, under `hold`, closes the slots that have passed.
  void Tick(int64_t now_ns, GridSink& sink);
  std::optional<int64_t> next_tick_ns() const;

  State state() const {
    if (!opening_.empty()) return clock() ? State::kOpeningOnGrid : State::kOpening;
    return clock() ? State::kRunning : State::kUntimed;
  }
  // A backfill or a change of settings needs no judgement of stamps, so it works on these directly.
  Slotter& slotter() { return slotter_; }
  const Slotter& slotter() const { return slotter_; }
  UndoLog& undo_log() { return undo_log_; }

  const std::optional<SlotClock>& clock() const { return slotter_.clock(); }
  std::optional<int64_t> step_ns() const;
  // As planned, whatever the sensor's clock has done since.
  std::optional<int64_t> planned_step_ns() const {
    return clock() ? clock()->plan().step_ns : slotter_.rules().step_ns;
  }
  // How often samples are to be expected.
  std::optional<double> interval_ns() const;
  const std::vector<TimedValue>& opening() const { return opening_; }
  // How far from the newest the samples that wait begin.
  std::optional<double> pending_leap_ns() const;
  // Readings newer than the newest may be waiting.
  bool doubts_newest() const { return !run_.samples().empty() || strays_.count() > 0; }
  // Sample after sample is getting no slot.
  bool dropping() const { return drops_.IsDropping(run_.withheld()); }
  // Counts the samples that moved its time on. It is not saved.
  uint64_t accepted() const { return accepted_; }

  void Transfer(Archive& archive);

 private:
  double WaitedNs() const;
  Guess NewGuess(Guess::Kind kind) const;
  void NoteArrival();
  void Settle(GridSink& sink);
  void Place(TimedValue sample, bool screened, GridSink& sink);
  void Unqueue(GridSink& sink);
  void Wait(TimedValue sample, bool screened, GridSink& sink);
  LateFit CompareWithHistory(GridSink& sink);
  void EndRun(GridSink& sink);
  void Drop(TimedValue sample, uint64_t& counter);
  void BelieveRun(GridSink& sink);
  void Believe(TimedValue sample, GridSink& sink);
  bool Leaps(int64_t time_ns) const;
  void Leap(int64_t time_ns, GridSink& sink);
  void Accept(TimedValue sample, GridSink& sink);
  Rollback rollback(GridSink& sink) { return {undo_log_, slotter_, strays_, sink}; }

  const StreamSettings& settings_;
  Slotter slotter_;
  UndoLog undo_log_;
  // The samples that have no slot yet.
  std::vector<TimedValue> opening_;
  WaitingRun run_;
  ArrivalQueue queue_;
  Strays strays_;

  DropWatch drops_;
  std::optional<TimedValue> first_;  // The first sample that came live.
  std::optional<int64_t> arrival_ns_;
  std::optional<int64_t> newest_arrival_ns_;
  uint64_t accepted_ = 0;
};

}  // namespace takens
