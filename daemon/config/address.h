#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace takens {

struct HostPort {
  std::string host;   // Without the brackets of an IPv6 address.
  uint16_t port = 0;  // 0 asks for any free one.

  std::string ToString() const;
  bool operator==(const HostPort&) const = default;
};

// HOST:PORT, where the host may be a name.
std::optional<HostPort> ParseHostPort(std::string_view text);

// "127.0.0.1:7572", "[::1]:0" or "localhost:*". Throws ConfigError, as do the next two.
HostPort ToHostPort(const std::string& word);

// A tcp:// or ipc:// endpoint, in the spelling that libzmq takes.
std::string ToBindEndpoint(const std::string& word);
std::string ToConnectEndpoint(const std::string& word);

bool IsIpAddress(const std::string& host);
// These judge the text alone: a name that merely resolves to a loopback address is not one.
bool IsLoopback(const std::string& host);
bool IsLocalEndpoint(const std::string& endpoint);

}  // namespace takens
