#pragma once

#include <list>
#include <memory>
#include <vector>

#include "engine/input_buffer.h"
#include "engine/snapshot.h"
#include "engine/stream_entry.h"

namespace takens {

// What a shard is to do with one of its streams. A stream's commands are applied in the order of their queue.
struct Command {
  enum class Kind : uint8_t {
    kInput,
    kReplay,
    kImport,
    kConfigure,
    kSleep,
    kWake,  // An input wakes its stream too.
    kShed,  // Memory is short.
  };

  // Commands that reach a shard together.
  struct Batch {
    std::vector<Command> commands;
    InputBuffer inputs;  // One for each command.
    size_t cost = 0;
    size_t unfinished = 0;
    EngineClock::TimePoint opened;
    std::list<Batch>::iterator place;  // In the backlog.
  };

  Kind kind = Kind::kInput;
  std::shared_ptr<StreamEntry> entry;
  std::unique_ptr<Snapshot> snapshot;  // For kImport.
  bool wakes = false;                  // It is an input for a sleeper.

  // Set as it is queued.
  size_t cost = 0;          // The work, in units of one sample learned.
  size_t size = 0;          // The room that it takes in the queue, in units of one sample.
  uint64_t followers = 0;   // As in Samples.
  size_t samples_done = 0;  // By its slices so far.
  Batch* batch = nullptr;
  Command* next = nullptr;  // For the same stream.
};

}  // namespace takens
