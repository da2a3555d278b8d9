#pragma once

#include <functional>

#include "config/config.h"

namespace takens {

// Runs the daemon until SIGTERM or SIGINT, and keeps systemd informed. `load` gives the settings, at the
// start and at each SIGHUP. Throws what `load` or the daemon's start does.
void Serve(const std::function<Config()>& load);

}  // namespace takens
