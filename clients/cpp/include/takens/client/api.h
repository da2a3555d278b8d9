#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "takens/client/connection.h"

namespace takens::v1 {
class DaemonStatus;
class StreamList;
class StreamStatus;
}  // namespace takens::v1

namespace takens::client {

// Asks the daemon's HTTP API. The messages are defined in takens/v1/takens.pb.h. Every request may throw
// Error.
class Api {
 public:
  // `address` is HOST:PORT or a URL.
  explicit Api(const std::string& address = kDefaultApiAddress, std::string token = "",
               std::chrono::milliseconds connect_timeout = ConnectOptions().timeout);

  v1::DaemonStatus Daemon() const;
  v1::StreamList Streams() const;
  // With its latest forecast. Empty if the daemon has no such stream.
  std::optional<v1::StreamStatus> Stream(std::string_view name) const;
  // Hands an answer of any length to `take` as it comes. What that throws is passed on.
  void Download(const std::string& path, const std::function<void(std::string_view)>& take) const;

 private:
  std::optional<std::string> Get(const std::string& path,
                                 const std::function<void(std::string_view)>& take = {}) const;

  std::string url_;
  std::string token_;
  std::chrono::milliseconds connect_timeout_;
};

}  // namespace takens::client
