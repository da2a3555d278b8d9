#pragma once

#include <cstdint>
#include <string>

#include "engine/input.h"

namespace takens {

// Whether the engine took an input, or why not.
enum class Admission : uint8_t {
  kAccepted,
  kEmptyName,
  kLongName,
  kZeroInName,  // A zero byte ends a topic, so such a name could pose as another.
  kUnevenTimes,
  kTooManyStreams,
  kNoMemory,
};

// Whether the input was sound, and its stream is new at a limit.
inline bool IsOverLimit(Admission admission) {
  return admission == Admission::kTooManyStreams || admission == Admission::kNoMemory;
}

// The refusals that the input alone decides.
Admission CheckForm(const Input& input);

// The cause, for a log line.
std::string Describe(Admission admission);

}  // namespace takens
