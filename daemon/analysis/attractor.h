#pragma once

#include <array>
#include <span>
#include <vector>

#include "models/embedding.h"

namespace takens {

// The singular value decomposition of the delay matrix, whose rows are the delay vectors (Broomhead and
// King, 1986). Its first three left singular vectors trace the attractor.
struct Attractor {
  Embedding embedding;
  std::vector<double> singular_values;  // As shares of the first. Empty if no delay vector is whole.
  int dominant = 0;                     // How many of them stand well above the smallest.
  // The latest part of those three vectors, each with a standard deviation of 1. NaN marks a gap.
  std::array<std::vector<double>, 3> path;
  bool continuous = false;  // Successive points are close enough to be joined.
  int wings = 0;            // The centres that the path circles.
};

// A delay matrix whose rows span the lag at which the series has lost a third of its correlation, unless
// `options` say otherwise. Here and below, `values` are standardised, with NaN in gaps.
Embedding ChooseDelayMatrix(std::span<const double> values, const LearningOptions& options = {});

Attractor Reconstruct(std::span<const double> values, Embedding embedding);

// The same by the default choices, for a live view of raw readings.
Attractor ReconstructReadings(std::span<const double> readings, std::span<const Slot> slots);

}  // namespace takens
