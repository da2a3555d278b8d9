#pragma once

#include <functional>

#include "service_config/config.h"

namespace takens {

// Runs the daemon or the bridge until SIGTERM or SIGINT, and keeps systemd informed. `load` gives the
// settings, at the start and at each SIGHUP. Throws what `load` or the service does.
void Serve(Role role, const std::function<Config()>& load);

}  // namespace takens
