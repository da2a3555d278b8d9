#pragma once

#include <optional>

#include "cleaning/slot_series.h"

namespace takens {

// What the raw readings say of one limit, before any gathering or cleaning. Values here are signed so that
// passing the limit means exceeding it.
class LimitWatch {
 public:
  // `level` is where the signal is thought to stand. Returns whether the reading has passed the limit: it is
  // past it, and is either ordinary or the second such in a row.
  bool Note(double value, GlitchScreen::Verdict verdict, bool sentinel, double limit, double level);
  // A reading past the limit that may be an old one.
  void NoteDoubt() { doubt_ = true; }
  // The next reading belongs to another slot.
  void EndSlot() { slot_ended_ = true; }

  // Whether a reading of the latest slot has passed the limit. Absent before any reading.
  std::optional<bool> passed() const { return passed_; }
  // The latest reading leaves it open whether the signal is inside the limit.
  bool in_doubt() const { return doubt_; }
  // The latest few were error codes, or missing.
  bool blind() const { return unreadable_ > 1; }

  void Transfer(Archive& archive);

 private:
  std::optional<bool> passed_;
  double previous_ = 0;
  bool previous_past_ = false;
  bool doubt_ = false;
  bool slot_ended_ = false;
  uint8_t unreadable_ = 0;
};

}  // namespace takens
