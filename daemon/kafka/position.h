#pragma once

#include <cstdint>

#include "wire/payload_options.h"

// An input's position is its record's offset and its place within the record. No position is 0.
namespace takens {

inline constexpr int kPartBits = 20;
static_assert(kMaxPartsPerMessage < size_t{1} << kPartBits);

// Of the record's first input.
constexpr uint64_t PositionAt(int64_t offset) { return (static_cast<uint64_t>(offset) << kPartBits) + 1; }
constexpr int64_t OffsetOf(uint64_t position) { return static_cast<int64_t>(position >> kPartBits); }

// Of the first record that lies wholly after the position.
constexpr int64_t OffsetAfter(uint64_t position) {
  return OffsetOf(position + (uint64_t{1} << kPartBits) - 1);
}

}  // namespace takens
