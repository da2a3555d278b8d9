#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "archive/archive.h"

// What surrounds each saved record, in SQLite and in Kafka. docs/state.md gives the bytes.

namespace takens {

inline constexpr uint8_t kStateFormatVersion = 2;

// Sound state that a later release wrote. Saving it again would drop whatever this one does not know of.
class NewerState : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Whose record it is and where it belongs. The checksum covers both, so a misplaced record counts as damaged.
struct RecordKey {
  std::string_view name;
  uint64_t position = 0;
};

// Throws NewerState if a whole database or partition says that it has a later format.
void CheckFormatVersion(uint64_t version);

// Ends the record that begins at `start` with this release's number and a checksum.
std::string Seal(std::string bytes, RecordKey key, size_t start = 0);

// The record without them, or nothing if it is damaged. Throws NewerState.
std::optional<std::string_view> Unseal(std::string_view sealed, RecordKey key);

// Returns false if the record is damaged, and then `object` is fit only to be loaded again. Throws
// NewerState.
template <class T>
bool LoadSealed(std::string_view sealed, RecordKey key, T& object) try {
  const std::optional<std::string_view> bytes = Unseal(sealed, key);
  if (bytes) Archive::Load(*bytes, object);
  return bytes.has_value();
} catch (const DamagedState&) {
  return false;
}

}  // namespace takens
