#pragma once

#include "grid/guess.h"
#include "grid/replay_sink.h"
#include "series/history.h"
#include "series/stream_counters.h"

namespace takens {

// The stream that a TimeGrid works for.
class GridSink : public SlotSink {
 public:
  enum class Recency : uint8_t {
    kLive,
    kBehind,    // It is stamped before the newest.
    kRepeated,  // It has come before.
  };

  // Each reading comes here once, as it arrives, whether or not it gets a slot. Returns the value to place,
  // which is NaN for an error code that gathering would hide.
  virtual double Screen(double value, Recency recency) = 0;

  // The history and the models, for a savepoint.
  virtual std::string Save() const = 0;
  virtual ReplaySink& replay_sink() = 0;
  // The history has been rebuilt without a guess, and so many readings have moved to other times.
  virtual void NoteRollback(Guess::Kind kind, uint64_t restamped) = 0;

  virtual const History& history() const = 0;
  virtual StreamCounters& counters() = 0;
};

}  // namespace takens
