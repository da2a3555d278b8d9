#pragma once

#include <cstdint>
#include <string>

namespace takens {

// Whether the engine took an input, or why not.
enum class Admission : uint8_t {
  kAccepted,
  kEmptyName,
  kLongName,
  kZeroInName,  // A zero byte ends a topic, so such a name could pose as another.
  kUnevenTimes,
  kTooManyStreams,
};

// The cause, for a log line.
std::string Describe(Admission admission);

}  // namespace takens
