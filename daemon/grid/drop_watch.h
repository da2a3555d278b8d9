#pragma once

#include <cstdint>
#include <utility>

#include "archive/archive.h"

namespace takens {

inline constexpr uint64_t kDroppingSamples = 8;  // More than wait for any leap to be believed.

// Notices when sample after sample gets no slot, or when the sensor's clock has stopped.
class DropWatch {
 public:
  void NoteDropped() {
    ++dropped_;
    placed_ = false;
  }
  // One alone proves nothing: every other sample may still be dropped.
  void NotePlaced() {
    if (std::exchange(placed_, true)) dropped_ = 0;
  }
  // What was dropped has been given slots, or explained.
  void Clear() { dropped_ = 0; }

  void NoteNewStamp() { usual_ties_ = std::exchange(ties_, 0); }
  void NoteTie() { ++ties_; }
  // Samples with the newest stamp, after the first.
  uint64_t ties() const { return ties_; }

  bool IsDropping(uint64_t withheld) const {
    return dropped_ + withheld >= kDroppingSamples || ties_ >= kStoppedClockSamples + 2 * usual_ties_;
  }

  void Transfer(Archive& archive) { archive(1, dropped_)(2, placed_)(3, ties_)(4, usual_ties_); }

 private:
  static constexpr uint64_t kStoppedClockSamples = 64;  // With one stamp, beyond twice the usual number.

  uint64_t dropped_ = 0;  // Since two in a row last got slots.
  bool placed_ = false;   // The latest sample did.
  uint64_t ties_ = 0;
  uint64_t usual_ties_ = 0;  // Those of the stamp before.
};

}  // namespace takens
