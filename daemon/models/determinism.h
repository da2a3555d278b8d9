#pragma once

#include "models/series.h"

namespace takens {

// A cheap test of whether it may pay to look for a series' equations of motion.
struct Determinism {
  bool plausible = false;
  bool nonlinear = false;  // A small nonlinear model clearly beats a linear one, one step ahead.
  double roughness = 1;    // The error of a linear predictor one step ahead, in standard deviations.
  // The number of steps in which the signal typically turns through a radian.
  double time = 1;
  // What equations must beat: a linear predictor's mean error from these origins, over most of a turn.
  std::vector<size_t> origins;
  size_t leads = 1;
  double linear_error = 0;
};

Determinism TestDeterminism(const Series& whole);

}  // namespace takens
