#pragma once

#include <optional>

#include "archive/archive.h"

namespace takens {

// At which steps an ensemble forecasts only to score its models, and how far ahead. It goes by step count
// alone.
class OriginSchedule {
 public:
  struct Origin {
    size_t leads = 0;
    size_t spacing = 0;     // Between regular origins, at present.
    bool regular = false;   // Otherwise it is an extra one, soon after a change.
    bool thorough = false;  // One regular origin in many is.
  };

  // Counts a step. `ahead` more steps will follow before a forecast is wanted.
  std::optional<Origin> Advance(size_t history_size, size_t horizon, uint64_t ahead);

  // Makes every step an origin for a while, so that the weights follow quickly. Returns false if it already
  // was.
  bool Intensify();

  uint64_t steps() const { return steps_; }

  void Transfer(Archive& archive) {
    archive(1, steps_)(2, origins_)(3, last_step_)(4, next_step_)(5, intense_until_);
  }

 private:
  uint64_t steps_ = 0;
  uint64_t origins_ = 0;  // Regular ones.
  uint64_t last_step_ = 0;
  uint64_t next_step_ = 0;
  uint64_t intense_until_ = 0;
};

}  // namespace takens
