#pragma once

#include <vector>

#include "numerics/network.h"

namespace takens {

class Archive;

// The shape and parameters of a network (numerics/network.h).
struct Perceptron {
  std::vector<int> widths;
  std::vector<float> parameters;

  // Continues from `earlier` if it has this shape, and returns whether it did.
  bool Start(std::vector<int> shape, const Perceptron* earlier, uint64_t seed);
  // Mixes in a fresh start, keeping this share of each weight. Without it, a network that is refitted many
  // times memorises its oldest examples (Ash and Adams, arXiv 1910.08475).
  void ShrinkAndPerturb(double keep, uint64_t seed);
  void Run(std::span<const float> input, std::span<float> output) const {
    numerics::RunNetwork(widths, parameters, input, output);
  }
  void Transfer(Archive& archive);
};

}  // namespace takens
