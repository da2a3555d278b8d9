#pragma once

// A multilayer perceptron with ReLU between layers, trained by Adam (Kingma and Ba, arXiv 1412.6980).
// `widths` lists the inputs, each hidden layer and the outputs. Each layer's parameters are a row-major
// (inputs + 1) x outputs matrix whose last row is the bias.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "numerics/api.h"

namespace takens::numerics {

enum class Loss : uint8_t {
  kSquared,
  // Absolute error. After the targets' outputs comes one more for each kTargetsPerSpread of them, which
  // learns the logarithm of their mean absolute error by Laplace likelihood.
  kAbsoluteWithSpread,
};
inline constexpr int kTargetsPerSpread = 4;

struct Schedule {
  Loss loss = Loss::kSquared;
  int targets = 1;
  int batch_size = 32;
  int64_t steps = 0;
  int64_t report_every = INT64_MAX;
  double learning_rate = 1e-3;
  bool anneal = false;      // A short warm-up, then a linear fall to zero.
  double weight_decay = 0;  // Decoupled from the gradient, as in AdamW.
};

// Fills row-major inputs and targets with up to a batch of examples, and returns how many: 0 to stop.
// A NaN target is ignored.
using BatchSource = std::function<int(std::span<float> inputs, std::span<float> targets)>;

TAKENS_NUMERICS size_t ParameterCount(std::span<const int> widths);

// Uniform within 1 / sqrt(inputs) of zero, as PyTorch starts a linear layer.
TAKENS_NUMERICS std::vector<float> InitialParameters(std::span<const int> widths, uint64_t seed);

TAKENS_NUMERICS void RunNetwork(std::span<const int> widths, std::span<const float> parameters,
                                std::span<const float> input, std::span<float> output);

// The mean loss over one batch, and its gradient.
TAKENS_NUMERICS double LossGradient(std::span<const int> widths, std::span<const float> parameters,
                                    const Schedule& schedule, const BatchSource& source,
                                    std::span<float> gradient);

// Returns the mean loss over each run of `report_every` steps.
TAKENS_NUMERICS std::vector<float> TrainNetwork(std::span<const int> widths, std::span<float> parameters,
                                                const Schedule& schedule, const BatchSource& source);

}  // namespace takens::numerics
