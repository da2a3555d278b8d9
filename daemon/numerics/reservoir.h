#pragma once

// An echo state network (Jaeger and Haas, Science 304, 2004): a fixed random recurrent layer whose state is
// a nonlinear summary of the recent past, a delay embedding with fading memory.
//
//   x' = x + leak (s(W x + a u + b) - x),   s(v) = v / sqrt(1 + v^2)
//
// Each unit hears from a few others at fixed offsets round a ring, so W x needs no gather.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "numerics/api.h"

namespace takens::numerics {

struct ReservoirShape {
  int units = 0;
  double leak = 1;
  double radius = 0.5;  // The size of W.
  double input = 0.5;   // The size of a.
  double bias = 0.5;    // The size of b.
  uint64_t seed = 0;
};

class TAKENS_NUMERICS Reservoir {
 public:
  Reservoir() = default;
  explicit Reservoir(const ReservoirShape& shape);

  void Step(double input, std::span<double> state) const;

  // Runs free: each value is readout . state + the readout's last number, and is fed back as the next input.
  // Stops at a value beyond `bound`, and returns the number made.
  size_t RunFree(std::span<const double> state, std::span<const double> readout, double bound,
                 std::span<double> values) const;

 private:
  static constexpr size_t kLinks = 3;

  double leak_ = 1;
  std::array<size_t, kLinks> offsets_ = {};
  std::vector<double> weights_;  // A row for each link, for the input and for the bias.
};

}  // namespace takens::numerics
