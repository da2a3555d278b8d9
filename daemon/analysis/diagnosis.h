#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/attractor.h"
#include "analysis/divergence.h"
#include "analysis/false_neighbours.h"
#include "analysis/gridded.h"
#include "analysis/mutual_information.h"
#include "stream/status.h"

namespace takens {

// What kind of system made a series.
struct Diagnosis {
  Standard standard;  // The noise level and all distances are in units of its scale.
  MutualInformation information;
  FalseNeighbours neighbours;
  Attractor attractor;
  std::vector<int> cycles;  // In steps.
  Divergence divergence;
};

// `options` may fix the delay matrix. Throws InvalidSettings if that does not fit the series, and
// std::runtime_error if the series is constant or too short.
Diagnosis Diagnose(const Gridded& series, const LearningOptions& options);

// The status of a daemon's stream that has just been fed the latest part of the series, which tells how far
// ahead it has skill. Without a `horizon`, it tries one that suits the diagnosis.
StreamStatus TryForecasting(const Gridded& series, const Diagnosis& diagnosis, std::optional<Extent> horizon,
                            const LearningOptions& options,
                            const std::function<void(double share)>& on_progress);

}  // namespace takens
