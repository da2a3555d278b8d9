#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace takens {

// How nearby trajectories part. In a chaotic system their distance grows exponentially until it is that of
// any two, and the rate is the largest Lyapunov exponent (Rosenstein, Collins and De Luca, 1993).
struct Divergence {
  // The straight part of the curve.
  struct Line {
    double first_step = 0;
    double last_step = 0;
    double intercept = 0;
    double exponent = 0;  // Per step.
  };

  std::vector<double> steps;
  std::vector<double> log_distances;  // The mean over the pairs, in standard deviations, less the noise.
  std::optional<Line> line;
  std::string doubt;  // Why there is no line.
};

// `values` are standardised, with NaN in gaps, and `noise` is their noise level.
Divergence MeasureDivergence(std::span<const double> values, int delay, double noise);

}  // namespace takens
