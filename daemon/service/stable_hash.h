#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace takens {

// The same in every build, as std::hash need not be.
inline uint64_t StableHash(std::string_view text, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace takens
