#pragma once

// The map from a window of a series to its next few values, interpolated between the most similar earlier
// windows by ordinary kriging: Gaussian-process regression with an unknown local mean. The kernel takes its
// scale from the neighbours' distance, so it is wide in a rare burst and narrow where examples abound.
// Values are standardised.

#include <span>
#include <vector>

#include "numerics/point_index.h"

namespace takens::numerics {

class TAKENS_NUMERICS KrigingMap {
 public:
  KrigingMap() = default;
  // Learns from every stretch of the values that holds no NaN.
  KrigingMap(std::vector<float> values, size_t window);

  std::span<const float> values() const { return values_; }
  size_t window() const { return window_; }
  // How many values one step of the map makes.
  size_t stride() const;
  size_t bytes() const { return values().size_bytes() + std::span(axes_).size_bytes() + index_.bytes(); }

  // Writes the values, at most stride() of them, that follow the window which ends at `next`. `nugget` is the
  // variance of the noise, over that of the signal among the neighbours. Examples whose next value has an
  // `excluded` position are not used. Returns false if there are too few others.
  bool Step(std::span<double> next, double nugget, PointIndex::Labels excluded = {}) const;

 private:
  void FindAxes(std::span<const uint32_t> origins);
  template <class T>
  PointIndex::Point Project(const T* end) const;

  std::vector<float> values_;
  size_t window_ = 0;
  std::vector<PointIndex::Point> axes_;  // What each value of a window adds to its coordinates.
  PointIndex index_;                     // Labelled with the position of the value that follows.
};

}  // namespace takens::numerics
