#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <vector>

#include "engine/input_buffer.h"
#include "engine/resident.h"
#include "engine/snapshot.h"

namespace takens {

struct OrderBatch;

// What a shard is to do with one of its streams. A stream's orders are carried out as they were queued.
struct Order {
  enum class Kind : uint8_t { kInput, kReplay, kImport, kConfigure };

  Kind kind = Kind::kInput;
  std::shared_ptr<Resident> resident;
  std::unique_ptr<Snapshot> snapshot;  // For kImport.

  // Set as it is queued.
  size_t weight = 0;       // The work, in units of one sample learned.
  size_t bulk = 0;         // The room that it takes in the queue, in units of one sample.
  uint64_t followers = 0;  // As in Samples.
  OrderBatch* batch = nullptr;
  Order* next = nullptr;  // For the same stream.
};

// Orders that reach a shard together.
struct OrderBatch {
  Input InputOf(const Order& order) const { return inputs[&order - orders.data()]; }

  std::vector<Order> orders;
  InputBuffer inputs;  // One for each order.
  size_t weight = 0;
  size_t undone = 0;
  std::chrono::steady_clock::time_point opened;
  std::list<OrderBatch>::iterator place;  // In the backlog.
};

}  // namespace takens
