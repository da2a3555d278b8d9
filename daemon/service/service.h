#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "service/log_throttle.h"
#include "service/output.h"
#include "service_config/config.h"
#include "zeromq/context.h"

namespace takens {

// What Serve runs: the daemon, or the bridge. It has the settings and the output. One thread drives it.
class Service {
 public:
  virtual ~Service() = default;

  // Returns false, soon, once `interrupted` is true. Throws std::runtime_error with one line that names the
  // cause.
  virtual bool Start(const std::function<bool()>& interrupted) = 0;
  // If it throws std::runtime_error, the old settings go on.
  void Reload(Config config);
  // Whether input has been read, and work in hand has advanced, since the previous call.
  virtual bool MadeProgress() = 0;
  // Takes no more input, and sees the rest off. Throws std::runtime_error if the service has failed.
  virtual void Stop() = 0;

 protected:
  explicit Service(Config config);

  // The service's own part of a reload. If it throws, it must have changed nothing.
  virtual void Reconfigure(const Config& config) = 0;
  // Logs where the program can be reached. An empty address is off.
  void AnnounceReady(const std::string& program, const std::string& ingest, const std::string& http) const;

  Config config_;
  LogThrottle refusal_log_;
  std::atomic<uint64_t> refused_clients_ = 0;
  ZeromqContext zeromq_;
  Output output_;

 private:
  void NoteRefusal(const std::string& address, const std::string& key);
};

}  // namespace takens
