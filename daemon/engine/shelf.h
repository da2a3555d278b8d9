#pragma once

#include <optional>
#include <stdexcept>

#include "engine/snapshot.h"

namespace takens {

// The shelf cannot be read at present, though what it holds may be sound.
class ShelfUnreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Where a store keeps the streams that sleep. Any thread may call it, and it must not call the engine.
class Shelf {
 public:
  struct Item {
    Snapshot snapshot;
    bool models_damaged = false;  // They are then left out.
  };

  virtual ~Shelf() = default;

  // Blocks while much waits to be written.
  virtual void Put(Snapshot snapshot) = 0;
  // Much waits that cannot be written, so no more streams should be sent to sleep.
  virtual bool full() const = 0;
  // What was put, or restored, under this key. Empty if it has been damaged since. Throws ShelfUnreadable.
  virtual std::optional<Item> Read(RecordKey key) = 0;
  // The stream has woken or gone, so what was put need not be written any more.
  virtual void Release(RecordKey key) = 0;
  // The most of the disk that sleepers should take.
  virtual size_t capacity_bytes() const = 0;
};

}  // namespace takens
