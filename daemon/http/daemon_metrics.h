#pragma once

#include <string>

#include "engine/counters.h"

namespace takens {

namespace v1 {
class DaemonStatus;
}

// The metrics of the daemon as a whole and of its sources.
std::string DaemonMetrics(const v1::DaemonStatus& status, const EngineCounters& engine);

}  // namespace takens
