#pragma once

#include <cmath>
#include <functional>

namespace takens {

// Counts work in multiplications, so that effort never depends on the machine.
struct Budget {
  double left = 0;
  const std::function<bool()>& proceed;

  bool stopped() const { return left == -INFINITY; }
  void Spend(double work) { left = proceed() ? left - work : -INFINITY; }
};

}  // namespace takens
