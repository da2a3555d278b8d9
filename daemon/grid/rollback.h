#pragma once

#include "grid/strays.h"
#include "grid/undo_log.h"

namespace takens {

// Weighs the next stamp against the guesses in an undo log, and rebuilds the stream if it refutes them.
class Rollback {
 public:
  Rollback(UndoLog& log, Slotter& slotter, Strays& strays, GridSink& sink)
      : log_(log), slotter_(slotter), strays_(strays), sink_(sink) {}

  // A run of stamps from `next_ns` has been believed, and it leaps.
  void OnLeap(int64_t next_ns, std::optional<int64_t> arrival_ns);
  // The sensor has this cadence. Returns whether that has replaced an earlier guess at it.
  bool OnRate(int64_t next_ns, const Cadence& cadence);
  // After a pause as long as the one before. Returns whether it has shown the sensor's real pace.
  bool OnPause(int64_t next_ns);
  // After each new sample: those since a clock was set back may have turned out to be a resend.
  void OnSample();

  // How many late samples in a row, from this stamp, outweigh the gap that they fall in. 0 if none do.
  uint64_t WitnessesAgainstGap(int64_t time_ns) const;

 private:
  Course::Pace PaceOf(const Cadence& cadence) const;
  void SetAside(uint64_t first_row, int64_t next_ns);
  void Rebuild(Guess::Kind kind, uint64_t first_row, const Course& course);

  UndoLog& log_;
  Slotter& slotter_;
  Strays& strays_;
  GridSink& sink_;
};

}  // namespace takens
