#pragma once

#include <xxhash.h>

#include "archive/envelope.h"

namespace takens {

// The envelope that docs/state.md describes, from Takens 200.0.
inline std::string SealAsLaterRelease(std::string bytes, RecordKey key) {
  bytes += {static_cast<char>(200), 0};
  const uint64_t seed = XXH3_64bits_withSeed(key.name.data(), key.name.size(), key.position);
  const uint64_t checksum = ~XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
  return bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
}

}  // namespace takens
