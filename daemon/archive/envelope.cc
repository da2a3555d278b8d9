#include "archive/envelope.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <array>

namespace takens {
namespace {

// Releases that differ only in their third number save the same fields.
constexpr std::array<uint8_t, 2> kRelease = {TAKENS_VERSION_MAJOR, TAKENS_VERSION_MINOR};

// The complement keeps a record of format 1, which has the plain hash, from passing for one of these.
uint64_t Checksum(std::string_view bytes, RecordKey key) {
  return ~XXH3_64bits_withSeed(bytes.data(), bytes.size(),
                               XXH3_64bits_withSeed(key.name.data(), key.name.size(), key.position));
}

}  // namespace

void CheckFormatVersion(uint64_t version) {
  if (version <= kStateFormatVersion) return;
  throw NewerState(fmt::format("a newer Takens wrote it, in format version {}, and this one reads up to {}",
                               version, kStateFormatVersion));
}

std::string Seal(std::string bytes, RecordKey key, size_t start) {
  bytes.append(reinterpret_cast<const char*>(kRelease.data()), kRelease.size());
  const uint64_t checksum = Checksum(std::string_view(bytes).substr(start), key);
  bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  return bytes;
}

std::optional<std::string_view> Unseal(std::string_view sealed, RecordKey key) {
  uint64_t checksum = 0;
  if (sealed.size() < kRelease.size() + sizeof checksum) return std::nullopt;
  const size_t size = sealed.size() - kRelease.size() - sizeof checksum;
  sealed.copy(reinterpret_cast<char*>(&checksum), sizeof checksum, size + kRelease.size());
  if (checksum != Checksum(sealed.substr(0, size + kRelease.size()), key)) return std::nullopt;

  const std::array release = {static_cast<uint8_t>(sealed[size]), static_cast<uint8_t>(sealed[size + 1])};
  if (release > kRelease) {
    throw NewerState(fmt::format("a newer Takens wrote it, version {}, and this one is {}",
                                 fmt::join(release, "."), fmt::join(kRelease, ".")));
  }
  return sealed.substr(0, size);
}

}  // namespace takens
