#pragma once

#include "grid/guess.h"
#include "grid/replay_sink.h"
#include "series/history.h"
#include "series/stream_counters.h"

namespace takens {

// The stream that a TimeGrid works for.
class GridSink : public SlotSink {
 public:
  // Each new reading comes here once, before it has a slot and whether or not it gets one. Returns the value
  // to place.
  virtual double Hear(double value) = 0;
  // A reading that may have come before.
  virtual void Overhear(double value) = 0;

  // The history and the models, for a savepoint.
  virtual std::string Save() const = 0;
  virtual ReplaySink& replay_sink() = 0;
  // The history has been rebuilt without a guess, and so many readings have moved to other times.
  virtual void NoteRollback(Guess::Kind kind, uint64_t restamped) = 0;

  virtual const History& history() const = 0;
  virtual StreamCounters& counters() = 0;
};

}  // namespace takens
