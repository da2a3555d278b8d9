#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/resident.h"

namespace takens {

// What was queued for some streams at one moment. It can be reached under a load that never lets them idle.
class Milestone {
 public:
  // Needs the engine's admission lock.
  void Add(std::shared_ptr<const Resident> resident) {
    const uint64_t orders = resident->queued_orders;
    awaited_.push_back({std::move(resident), orders});
  }

  // Whether all of that has been applied, and the sink has had its output.
  bool Reached() {
    std::erase_if(awaited_, [](const Awaited& a) { return a.resident->applied_orders >= a.orders; });
    return awaited_.empty();
  }

 private:
  struct Awaited {
    std::shared_ptr<const Resident> resident;
    uint64_t orders = 0;
  };

  std::vector<Awaited> awaited_;
};

}  // namespace takens
