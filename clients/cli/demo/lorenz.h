#pragma once

#include <array>

namespace takens::cli {

// A sensor on the x of the Lorenz system: x' = 10 (y - x), y' = x (28 - z) - y, z' = x y - 8 z / 3.
class LorenzSensor {
 public:
  // Starts on the attractor. Readings are `step` of the system's time apart.
  explicit LorenzSensor(double step);

  double Next();

 private:
  double step_;
  std::array<double, 3> state_ = {1, 1, 1};
};

}  // namespace takens::cli
