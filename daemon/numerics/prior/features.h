#pragma once

// Private to this library. Each feature is shifted and scaled to be about 1 in size. Those numbers have no
// other meaning, but the weights were trained on them, so any change needs new weights.

#include <Eigen/Core>
#include <cmath>

#include "numerics/prior/shape.h"

namespace takens::numerics::prior {

// A column for each feature, and a row for each lag or lead.
template <int Rows, int Columns = 1>
using Floats = Eigen::Array<float, Rows, Columns>;

// 0, 1, 2 and so on.
inline const Floats<kBlock> kRamp = Floats<kBlock>::LinSpaced(0, kBlock - 1);

inline constexpr float kSquashLimit = 3;
// Of a standardised variance. Differences under a hundredth of a deviation decide nothing.
inline constexpr float kLeastVariance = 1e-4F;

// Linear near 0, and bounded.
inline float Squash(float x) { return x / (1 + std::abs(x) / kSquashLimit); }
template <class Array>
typename Array::PlainObject Squash(const Eigen::ArrayBase<Array>& values) {
  const typename Array::PlainObject x = values;
  return x / (1 + x.abs() * (1 / kSquashLimit));
}

inline float LogSize(float size) { return 0.3F * std::log(size + kLeastVariance) + 0.5F; }
template <class Array>
typename Array::PlainObject LogSize(const Eigen::ArrayBase<Array>& sizes) {
  return 0.3F * (sizes + kLeastVariance).log() + 0.5F;
}

template <class Array>
float Variance(const Eigen::ArrayBase<Array>& values) {
  return (values - values.mean()).square().mean();
}

}  // namespace takens::numerics::prior
