#pragma once

#include <functional>
#include <string>

#include "service_config/config.h"

namespace takens {

// What Serve runs: the daemon, or the bridge. One thread drives it.
class Service {
 public:
  virtual ~Service() = default;

  // Returns false, soon, once `interrupted` is true. Throws std::runtime_error with one line that names the
  // cause.
  virtual bool Start(const std::function<bool()>& interrupted) = 0;
  // If it throws std::runtime_error, the old settings go on.
  virtual void Reload(Config config) = 0;
  // Whether input has been read, and work in hand has advanced, since the previous call.
  virtual bool MadeProgress() = 0;
  // Takes no more input, and sees the rest off. Throws std::runtime_error if the service has failed.
  virtual void Stop() = 0;
};

}  // namespace takens
