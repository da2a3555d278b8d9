#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stream/forecast.h"
#include "stream/samples.h"
#include "stream/status.h"

namespace takens {

// The reports of a backfill's parts so far, summed.
struct BackfillProgress {
  uint64_t id = 0;
  BackfillReport report;
};

struct StreamReport {
  std::string stream;
  StreamStatus status;
  bool training = false;                     // A job is waiting or running.
  std::optional<BackfillProgress> backfill;  // The latest since the start.
  std::optional<Forecast> forecast;  // From the present models. Only Report gives it, once there is one.
  std::vector<double> levels;        // Of the bands whose coverage the status gives.
  uint64_t receipt = 0;              // The latest applied since the start.
};

}  // namespace takens
