#pragma once

#include <span>
#include <vector>

namespace takens {

// The hidden coordinates of a state at each step, row-major, with the measured one first.
struct Trajectory {
  int order = 0;
  std::vector<double> states;

  size_t size() const { return states.size() / order; }
  void AddCoordinate(std::span<const double> values);
  // Makes the hidden coordinates uncorrelated with those before them, with mean 0 and variance 1.
  void Whiten();
};

}  // namespace takens
