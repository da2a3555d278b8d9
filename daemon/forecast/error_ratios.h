#pragma once

#include <array>
#include <cstddef>

namespace takens {

class Archive;

// Learns how the ratio of error to spread depends on a positive covariate. Its classes are even in the
// covariate's logarithm, and a value between two is shared by both.
class ErrorRatios {
 public:
  ErrorRatios() { Refresh(); }

  // The mean ratio there, over that of all outcomes.
  double Factor(double covariate) const;
  // The outcome counts for `weight`, which is at most 1.
  void Learn(double covariate, double ratio, double weight);

  void Transfer(Archive& archive);

 private:
  static constexpr size_t kClasses = 15;  // Tuned.
  using PerClass = std::array<double, kClasses>;

  static double PlaceOf(double covariate);
  void Refresh();

  PerClass sums_ = {};  // Both fade.
  PerClass counts_ = {};
  double overall_ = 1;  // These follow from them.
  PerClass factors_ = {};
};

}  // namespace takens
