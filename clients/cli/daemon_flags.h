#pragma once

#include <optional>
#include <string>

#include "command.h"
#include "takens/client/api.h"
#include "takens/client/connection.h"

namespace takens::cli {

// The flags that say where the daemon is and how to get in.
class DaemonFlags {
 public:
  // For a command that sends, subscribes, or only asks the API.
  void AddIngest(Command& command);
  void AddPublish(Command& command);
  void AddApi(Command& command);

  const std::string& endpoint() const { return endpoint_; }
  client::ConnectOptions options() const;
  client::Api api() const;
  // The API of the daemon at endpoint(), to confirm what was sent. Empty if there is no telling where it is,
  // or if it was not named and does not answer.
  std::optional<client::Api> FindApi() const;

 private:
  void AddSocket(Command& command, const std::string& flag, const std::string& help,
                 const std::string& endpoint);
  void AddHttp(Command& command);

  std::string endpoint_;
  std::optional<std::string> http_;
  std::string token_;
  client::CurveKeys keys_;
  std::chrono::milliseconds timeout_ = client::ConnectOptions().timeout;
};

}  // namespace takens::cli
