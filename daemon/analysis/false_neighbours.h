#pragma once

#include <optional>
#include <span>
#include <vector>

namespace takens {

// Nearest neighbours that one more coordinate pulls apart were close only because the embedding was too
// small (Kennel, Brown and Abarbanel, 1992).
struct FalseNeighbours {
  std::vector<double> shares;    // By dimension, from 1, for as many as the series is long enough to try.
  std::optional<int> dimension;  // The first with hardly any.
  // The bound that was given, or a tighter one from how well neighbours agree on what comes next.
  double noise = 0;
};

// `values` are standardised, with NaN in gaps, and `noise` is an upper bound on their noise.
FalseNeighbours CountFalseNeighbours(std::span<const double> values, int delay, double noise);

}  // namespace takens
