#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/glob_set.h"
#include "config/setting.h"
#include "text/duration.h"
#include "wire/payload_options.h"

namespace takens {

// Where messages come from, and how they are read.
struct SourceSettings {
  std::string endpoint;
  PayloadOptions payload;
  GlobSet topics;  // Empty means all.
  GlobSet excluded;
  std::string server_key;               // Of a publisher that uses CURVE.
  int64_t timeout_ns = 10 * kSecondNs;  // After which a publisher that does not answer is taken for gone.

  // A pattern may fit the stream's name or, outside protobuf, the message's topic.
  bool Takes(std::string_view stream, std::string_view topic) const;
  // What to subscribe to, so that the publisher sends as little else as possible and nothing is missed.
  std::vector<std::string> SocketPrefixes() const;

  bool operator==(const SourceSettings&) const = default;
};

SettingTable<SourceSettings> SourceSettingTable();

// Throws ConfigError if the settings contradict each other.
void Validate(const SourceSettings& source);

}  // namespace takens
