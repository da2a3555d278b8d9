#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace takens::cli {

// The takensd that lies beside this program, running on sockets and state of its own in a temporary folder.
// It is stopped, and the folder removed, with this object.
class PrivateDaemon {
 public:
  // `settings` is the text of a configuration file.
  PrivateDaemon(const std::vector<std::string>& flags, const std::string& settings);
  PrivateDaemon(const PrivateDaemon&) = delete;
  PrivateDaemon& operator=(const PrivateDaemon&) = delete;
  ~PrivateDaemon();

  std::string ingest_endpoint() const { return "ipc://" + (folder_ / "in").string(); }
  std::string publish_endpoint() const { return "ipc://" + (folder_ / "out").string(); }

  // Waits until it is ready, and returns the HOST:PORT that it has bound.
  std::string AwaitHttpAddress();
  // Throws, with the last line of its log, if it has exited.
  void CheckRunning();

 private:
  std::filesystem::path folder_;
  pid_t pid_ = -1;
};

}  // namespace takens::cli
