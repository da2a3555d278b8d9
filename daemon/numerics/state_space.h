#pragma once

// A learned state-space model and its extended Kalman filter. The state z has `order` numbers, and the
// first is what the sensor measures. It moves along the field
//
//   f(z) = c + A z + Q(z, z) + U s(V z + b),   s(a) = a / sqrt(1 + a^2),
//
// a quadratic plus one hidden layer: as a flow, dz/dt = f(z) with one step as the unit of time, or as a map,
// z' = z + f(z). Values are standardised, and NaN marks a step with no measurement.

#include <cstddef>
#include <span>
#include <vector>

#include "numerics/api.h"

namespace takens::numerics {

struct StateSpace {
  static constexpr int kLeastOrder = 2;
  static constexpr int kMostOrder = 6;
  static constexpr int kUnitsMultiple = 4;
  static constexpr int kMostUnits = 48;
  static constexpr int kMostSubsteps = 16;

  int order = kLeastOrder;
  int units = 0;
  int substeps = 1;              // Runge-Kutta steps in each step; 0 for a map.
  double measurement_noise = 1;  // Variances. The process noise is added to each coordinate at each step.
  double process_noise = 1;
  // For each coordinate of f, the weights of 1, z[i], z[i] z[j] for j <= i, and the units. Then, for each of
  // 1 and z[i], its weights into the units.
  std::vector<double> weights;

  int monomials() const { return (order + 1) * (order + 2) / 2; }
  int features() const { return monomials() + units; }
  size_t weight_count() const { return order * features() + (order + 1) * units; }
  // A filter's belief: its age in steps, the predicted state, and its covariance. All zeros is no belief.
  size_t belief_size() const { return 1 + order + order * order; }
};

// What a pass of the filter found. The loss is the mean negative log-likelihood of the innovations under
// Student's t, leaving out those made while the filter settles.
struct FilterPass {
  double loss = 0;
  size_t count = 0;
  double noise_factor = 1;  // What both noises should be multiplied by, to fit the innovations.

  // Optional results, filled in when sized beforehand.
  std::span<double> losses;  // For each value; NaN where it did not count.
  std::span<double> states;  // `order` numbers for each value.
  // The Gauss-Newton system of the summed loss, with the filter's gains held fixed: the step that solves
  // curvature x step = descent lowers it. The curvature is a row-major upper triangle.
  std::span<double> curvature;
  std::span<double> descent;
};

TAKENS_NUMERICS void RunFilter(const StateSpace& model, std::span<const double> values, FilterPass& pass);

TAKENS_NUMERICS void UpdateBelief(const StateSpace& model, double value, std::span<double> belief);

// Runs free from a belief, writing each value and its standard deviation. Stops where that passes
// `most_deviation` or the state escapes, and returns the number of steps made.
TAKENS_NUMERICS size_t RunFree(const StateSpace& model, std::span<const double> belief, double most_deviation,
                               std::span<double> values, std::span<double> deviations);

}  // namespace takens::numerics
