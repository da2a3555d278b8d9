#pragma once

#include <array>

#include "numerics/prior/context.h"

namespace takens::numerics::prior {

// Compares the latest values with those at every lag, over windows of several lengths.
struct LagScan {
  static constexpr std::array kWindows = {12, 48, 192, 1536};  // Tuned.
  static constexpr int kLongest = kWindows.size() - 1;
  using Table = Floats<kLongestContext + kBlock, kWindows.size()>;  // By lag and window.

  void Run(const Context& context);
  bool IsDip(int lag, int window) const {
    return distance(lag, window) < distance(lag - 1, window) &&
           distance(lag, window) <= distance(lag + 1, window);
  }

  Table offset;    // The mean of the differences,
  Table variance;  // their variance,
  Table distance;  // and a measure of both, with a penalty where the windows barely overlap the context.
  // The longest window's distance over its mean at shorter lags, so that a drift does not hide a cycle (YIN;
  // de Cheveigné and Kawahara, 2002).
  Floats<kLongestContext> aperiodicity;
};

}  // namespace takens::numerics::prior
