#pragma once

#include <cstddef>
#include <cstdint>

#include "settings/settings.h"

namespace takens {

// The memory that a stream takes once it is trained, as its settings foretell.
struct Footprint {
  Footprint() = default;
  explicit Footprint(const StreamSettings& settings);

  size_t AwakeBytes(size_t history_steps) const;
  // What one of its training jobs takes, beyond the little that every job does.
  size_t TrainingBytes(size_t history_steps) const;
  size_t AsleepBytes() const;
  static size_t ForgottenBytes();

  size_t full_steps = 0;  // Of its history. It is a guess while that depends on a step not yet known.
  size_t most_steps_ahead = SIZE_MAX;  // Memory is reserved for a history up to this long.

 private:
  size_t model_bytes_ = 0;
  size_t solver_bytes_ = 0;
  size_t report_bytes_ = 0;
};

}  // namespace takens
