#pragma once

#include "engine/admission.h"
#include "engine/options.h"
#include "engine/stream_entry.h"

namespace takens {

// Adds up what the streams take, and says what the limits leave room for. Any stream but the first is
// admitted only if there is room for it to grow. Not thread-safe.
class Capacity {
 public:
  Capacity(const EngineOptions& options, size_t shelf_bytes);

  void SetMemory(const MemoryState& memory) { memory_ = memory; }
  // Call when a stream is added or moves, and now and then as it grows.
  void Count(StreamEntry& entry);
  void Discount(StreamEntry& entry);
  // Call before counting every stream again.
  void BeginRecount() { largest_job_bytes_ = 0; }

  Admission RoomFor(const Footprint& footprint) const;
  // False if no stream that gave way would help.
  bool CouldMakeRoomFor(const Footprint& footprint) const;
  // Streams that were restored or woken, or have new settings, can take more than would be admitted.
  bool overbooked() const { return usage_.awake > max_streams_ || memory_overbooked(); }
  bool memory_overbooked() const;
  // They take too much even as they are, so some must sleep though they are live. One may always stay.
  bool overfull() const;
  // By measure, whatever has taken it.
  bool near_memory_limit() const;
  bool too_many_dormant() const;

  size_t needed_bytes() const { return usage_.reserved_bytes + Workspace(); }
  size_t share_bytes() const;
  const Usage& usage() const { return usage_; }
  const MemoryState& memory() const { return memory_; }

 private:
  size_t Workspace(size_t next_job_bytes = 0) const;

  const size_t max_streams_;
  const size_t max_dormant_;
  const size_t shelf_bytes_;
  const size_t training_threads_;
  MemoryState memory_;
  Usage usage_;
  size_t largest_job_bytes_ = 0;
};

}  // namespace takens
