#pragma once

#include "numerics/prior/candidates.h"

namespace takens::numerics::prior {

// What the network is told of each candidate, and the ways in which it may adjust a copy.
struct LagFeatures {
  // The columns that each head reports the mean of.
  static constexpr int kMismatchColumn = 8;
  static constexpr int kLengthColumn = 21;

  LagFeatures(const Context& context, const LagScan& scan, const Candidates& candidates);

  Floats<kCandidates, kLagFeatures> columns;
  Floats<kCandidates, kOffsets> offsets;  // The latest values less the candidate's, over each window.
  Floats<kCandidates> stretch;            // Their deviation over the candidate's, less 1,
  Floats<kCandidates> pivot;              // about this, the candidate's mean.
};

}  // namespace takens::numerics::prior
