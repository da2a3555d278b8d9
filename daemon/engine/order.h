#pragma once

#include <memory>

#include "engine/resident.h"
#include "engine/snapshot.h"

namespace takens {

// What a shard is to do with one of its streams. Orders are carried out in the order they were queued.
struct Order {
  enum class Kind : uint8_t { kInput, kReplay, kImport, kConfigure };

  Kind kind = Kind::kInput;
  std::shared_ptr<Resident> resident;
  std::unique_ptr<Snapshot> snapshot;  // For kImport.
};

}  // namespace takens
