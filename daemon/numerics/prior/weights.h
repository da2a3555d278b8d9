#pragma once

#include "numerics/prior/layer.h"
#include "numerics/prior/shape.h"

namespace takens::numerics::prior {

// For each candidate, a head gives a score, a share of each offset, and a share of the stretch.
inline constexpr int kHeadOutputs = kOffsets + 2;
// Of each head: how narrow its choice is, how long its lags are, and how badly they match.
inline constexpr int kHeadTraits = 3;
// Of the latest values from a template: the last, two means, and the last change; then two mean sizes.
inline constexpr int kResiduals = 4;
inline constexpr int kResidualFeatures = 5;
inline constexpr int kMixed = kHeads + kBaselines;
// After a score for each of those and a share of each residual: the share of the roughness, a shift, and the
// logarithms of the quantiles' distances.
inline constexpr int kLeadOutputs = kMixed + kResiduals + 4;
inline constexpr int kCurves = 2 * kHeads + 2;

inline constexpr float kLeastScore = -30;  // Derived: below it, a softmax would underflow, which is slow.

// In the order of pretraining/network.py, which has the same names.
struct Weights {
  Layer<kContextFeatures, kLagWidth> lag_context;
  Layer<kLagFeatures, kLagWidth> lag_in;
  Layer<kLagWidth, kLagWidth> lag_pool;
  Layer<kLagWidth, kLagWidth> lag_hidden;
  Layer<kLagWidth, kHeadOutputs * kHeads> lag_out;
  Layer<kContextFeatures + 2 * kLagWidth + kHeadTraits * kHeads, kContextWidth> summary_in;
  Layer<kContextWidth, kPresentWidth> summary_out;
  Layer<kPresentFeatures + kResidualFeatures * kHeads, kPresentWidth> present_in;
  Layer<kPresentWidth, kLeadWidth> present_out;
  Layer<kPresentWidth, kMixed> present_scores;
  Layer<kLeadFeatures + kCurves + 2, kLeadWidth> lead_in;
  Layer<kLeadWidth, kLeadWidth> lead_hidden;
  Layer<kLeadWidth, kLeadOutputs> lead_out;
};

// From weights.f32.
extern const Weights kWeights asm("takens_prior_weights") __attribute__((visibility("hidden")));

}  // namespace takens::numerics::prior
