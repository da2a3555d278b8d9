#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "engine/input.h"

namespace takens {

// How far one stream's checkpoint lags behind its inputs, and when it is worth another. SQLite and Kafka
// share this policy, and each adds a deadline that bounds its journal.
class CheckpointAccount {
 public:
  using Clock = std::chrono::steady_clock;

  // What a stream may write only to save its new models early: a token bucket of bytes.
  struct Allowance {
    double burst_bytes = 0;
    double bytes_per_second = 0;  // It refills at the sum of these two.
    double checkpoints_per_second = 0;
    double most_debt_bytes = 0;  // Nor is it ever overdrawn by more than one checkpoint.
    size_t least_bytes = 0;      // What a checkpoint is expected to take before the stream has had one.
  };

  enum class Need : uint8_t {
    kNone,
    kUnaffordable,  // It has changed in a way that no replay repeats, but has spent its allowance.
    kEarly,         // It has changed, and may be saved.
    kDue,
  };

  // `allowance` must outlive it.
  explicit CheckpointAccount(const Allowance& allowance) : allowance_(allowance) {}

  void NoteRestored(uint64_t position, size_t bytes);
  void NoteInput(const Input& input);
  void NoteChange() { changed_ = true; }
  // Its unsaved inputs never reached the journal.
  void NoteInputsLost();

  // A stream that lags is due if it is `overdue`, or if its replay would take long. With `everything`, so is
  // one that has only changed.
  Need Assess(Clock::time_point now, bool overdue, bool everything);
  // Each request ends in one of the two that follow.
  void NoteRequested();
  void NoteSaved(uint64_t position, size_t bytes);
  void NoteNotSaved();

  bool lags() const { return last_ > saved_; }
  // Only a checkpoint can save some of its inputs.
  bool has_lost_inputs() const { return lost_until_ > saved_; }
  bool changed() const { return changed_; }
  bool requested() const { return requested_samples_.has_value(); }
  // Positions. A snapshot from before the baseline is out of date, or of an earlier stream of this name.
  uint64_t baseline() const { return std::max(first_, saved_); }
  uint64_t saved() const { return saved_; }                  // 0 until there is a checkpoint.
  uint64_t first_unsaved() const { return first_unsaved_; }  // While it lags, nothing before this is unsaved.
  uint64_t last() const { return last_; }
  size_t bytes() const { return bytes_; }
  size_t ExpectedBytes() const;

 private:
  static constexpr uint64_t kMostUnsavedSamples = 65536;  // Bounds the time that one stream's replay takes.

  const Allowance& allowance_;
  uint64_t first_ = 0;
  uint64_t saved_ = 0;
  uint64_t first_unsaved_ = 0;
  uint64_t last_ = 0;
  uint64_t lost_until_ = 0;
  uint64_t unsaved_samples_ = 0;
  std::optional<uint64_t> requested_samples_;  // Those of them that the requested checkpoint will include.
  size_t bytes_ = 0;
  bool changed_ = false;
  double spent_bytes_ = 0;
  Clock::time_point refilled_at_;
};

}  // namespace takens
