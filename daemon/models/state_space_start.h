#pragma once

#include <span>

#include "numerics/random.h"
#include "numerics/state_space.h"

namespace takens {

// The hidden coordinates of a state at each step, row-major, with the measured one first.
struct Trajectory {
  int order = 0;
  std::vector<double> states;

  size_t size() const { return states.size() / order; }
  void AddCoordinate(std::span<const double> values);
  // Makes the hidden coordinates uncorrelated with those before them, with mean 0 and variance 1.
  void Whiten();
};

// A random guess at a hidden coordinate: a delayed copy of the signal, or a leaky integral of some simple
// function of the coordinates so far. `time` is the signal's correlation time.
std::vector<double> GuessCoordinate(const Trajectory& trajectory, double time, bool delayed,
                                    numerics::Random& random);

// The model with random hidden units whose field best explains the trajectory's steps.
numerics::StateSpace RegressField(const Trajectory& trajectory, int units, int substeps,
                                  numerics::Random& random);

// The trajectory that the model's filter infers.
Trajectory FilterTrajectory(const numerics::StateSpace& model, std::span<const double> values);

// A whitened trajectory, less the hidden direction that a quadratic field misses least.
Trajectory WithoutSpareCoordinate(const Trajectory& trajectory, int substeps, numerics::Random& random);

// The same field with more hidden units, which start with no effect.
numerics::StateSpace WithUnits(const numerics::StateSpace& model, int units, numerics::Random& random);

}  // namespace takens
