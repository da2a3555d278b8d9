#pragma once

#include "models/state_space/state_space_fit.h"
#include "models/state_space/trajectory.h"
#include "numerics/random.h"

namespace takens {

// The shape of a model to try, and the coordinates that it inherits. The others are guessed.
struct CandidatePlan {
  Trajectory known;
  int order = 0;
  int units = 0;
  int substeps = 0;
  double delay_chance = 0;  // That a guess is a delay rather than an integral.

  // The most promising of several guesses, by successive halving (Jamieson and Talwalkar, AISTATS 2016). A
  // guess costs a hundredth of a fit, and how well it starts says much about where it will end. `values` are
  // those of `known`, and `noise_ratio` is for Effort::most_noise_ratio.
  StateSpaceFit BestStart(std::span<const double> values, double time, double noise_ratio,
                          numerics::Random& random, Budget& budget) const;
};

}  // namespace takens
