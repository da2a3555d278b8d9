#include "config/address.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/un.h>

#include <algorithm>
#include <optional>

#include "config/words.h"
#include "text/ascii.h"

namespace takens {
namespace {

constexpr std::string_view kTcp = "tcp://";
constexpr std::string_view kIpc = "ipc://";

// Empty for a valid ipc:// endpoint.
std::optional<HostPort> TcpAddress(const std::string& word) {
  std::string_view rest = word;
  if (Consume(rest, kIpc) && !rest.empty()) {
    constexpr size_t kLongest = sizeof(sockaddr_un::sun_path) - 1;
    if (rest.size() > kLongest)
      RefuseWord(word, fmt::format("a socket's path of at most {} bytes", kLongest));
    return std::nullopt;
  }
  std::optional<HostPort> address = Consume(rest, kTcp) ? ParseHostPort(rest) : std::nullopt;
  if (!address) RefuseWord(word, "tcp://HOST:PORT or ipc://PATH");
  return address;
}

}  // namespace

std::string HostPort::ToString() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::optional<HostPort> ParseHostPort(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.ends_with(']') && Consume(host, "[");
  if (bracketed) host.remove_suffix(1);
  const auto belongs = [bracketed](char c) {
    return IsLetter(c) || IsDigit(c) ||
           std::string_view(bracketed ? ":.%" : ".-_*").find(c) != std::string::npos;
  };

  const std::string_view digits = text.substr(colon + 1);
  const std::optional<int64_t> port = digits == "*" ? 0 : ParseInteger(digits);
  if (host.empty() || !std::ranges::all_of(host, belongs) || !port || !std::in_range<uint16_t>(*port)) {
    return std::nullopt;
  }
  return HostPort{std::string(host), static_cast<uint16_t>(*port)};
}

HostPort ToHostPort(const std::string& word) {
  std::optional<HostPort> address = ParseHostPort(word);
  if (address && address->host == "localhost") address->host = "127.0.0.1";
  if (address && address->host == "*") address->host = "0.0.0.0";
  if (!address || !IsIpAddress(address->host)) RefuseWord(word, "ADDRESS:PORT, such as 127.0.0.1:7572");
  return *address;
}

std::string ToBindEndpoint(const std::string& word) {
  std::optional<HostPort> address = TcpAddress(word);
  if (!address) return word;
  // For a bind, libzmq takes addresses and interfaces but looks up no names.
  if (address->host == "localhost") address->host = "127.0.0.1";
  return std::string(kTcp) + address->ToString();
}

std::string ToConnectEndpoint(const std::string& word) {
  const std::optional<HostPort> address = TcpAddress(word);
  if (!address) return word;
  if (address->port == 0 || address->host.find('*') != std::string::npos) {
    RefuseWord(word, "the publisher's own host and port");
  }
  return std::string(kTcp) + address->ToString();
}

bool IsIpAddress(const std::string& host) {
  in6_addr address;
  return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool IsLoopback(const std::string& host) {
  return host == "::1" || (host.starts_with("127.") && IsIpAddress(host));
}

bool IsLocalEndpoint(const std::string& endpoint) {
  const std::optional<HostPort> address = TcpAddress(endpoint);
  return !address || address->host == "lo" || IsLoopback(address->host);
}

}  // namespace takens
