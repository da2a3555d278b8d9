#pragma once

#include <span>

#include "models/model_kind.h"

namespace takens {

// Moves `weights` towards the minimum of w' C w over w >= 0, among the `allowed` models, by some sweeps of
// coordinate descent. C's diagonal is first multiplied by `inflations`. The weights are right up to a factor.
void ImproveWeights(std::span<const double> covariance, std::span<const double> inflations, ModelSet allowed,
                    int sweeps, std::span<double> weights);

}  // namespace takens
