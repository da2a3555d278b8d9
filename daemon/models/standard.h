#pragma once

#include <cmath>

namespace takens {

// Maps a series to mean 0 and standard deviation 1, so that its offset and unit never matter.
struct Standard {
  static constexpr double kMostShift = 1.5;  // Tuned: in standard deviations, plus the change in log scale.

  double mean = 0;
  double scale = 1;

  double From(double value) const { return (value - mean) / scale; }
  double To(double standard) const { return mean + scale * standard; }
  // Whether weights learned on this scale are still a fair start for a series that now has the other.
  bool Suits(const Standard& now) const {
    return std::abs(From(now.mean)) + std::abs(std::log(now.scale / scale)) < kMostShift;
  }
  template <class Archive>
  void Transfer(Archive& archive) {
    archive(1, mean)(2, scale);
    archive.Require(std::isfinite(mean) && std::isfinite(scale) && scale > 0, "a model's scale is invalid");
  }
};

}  // namespace takens
