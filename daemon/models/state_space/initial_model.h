#pragma once

#include "models/state_space/trajectory.h"
#include "numerics/random.h"
#include "numerics/state_space.h"

namespace takens {

// A random guess at a hidden coordinate: a delayed copy of the signal, or a leaky integral of some simple
// function of the coordinates so far. `time` is in steps per radian of the signal.
std::vector<double> GuessCoordinate(const Trajectory& trajectory, double time, bool delayed,
                                    numerics::Random& random);

// The model with random hidden units whose field best explains the trajectory's steps.
numerics::StateSpace RegressField(const Trajectory& trajectory, int units, int substeps,
                                  numerics::Random& random);

// The trajectory that the model's filter infers.
Trajectory FilterTrajectory(const numerics::StateSpace& model, std::span<const double> values);

// A whitened trajectory, projected on the `kept` coordinates whose steps a quadratic field explains best.
Trajectory Reduced(const Trajectory& trajectory, int kept, int substeps, numerics::Random& random);

// The same field with more hidden units, which start with no effect.
numerics::StateSpace WithUnits(const numerics::StateSpace& model, int units, numerics::Random& random);

}  // namespace takens
