#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/glob_set.h"
#include "settings/settings.h"

namespace takens {

// How far ahead a gauge of the forecast looks.
struct MetricLead {
  std::string label;  // As the user wrote it.
  Extent ahead;       // Empty means the stream's horizon.
};

struct MetricsSettings {
  GlobSet streams;  // Those whose forecasts have gauges. Empty means those with an alarm.
  std::vector<MetricLead> leads = {{"1", {.steps = 1}}, {"horizon", {}}};
};

}  // namespace takens
