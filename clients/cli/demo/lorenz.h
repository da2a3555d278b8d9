#pragma once

#include "demo/flow.h"

namespace takens::cli {

// A sensor on the x of the Lorenz system.
class LorenzSensor {
 public:
  // Starts on the attractor. Readings are `step` of the system's time apart.
  explicit LorenzSensor(double step);

  double Next();

 private:
  double step_;
  Point state_ = {1, 1, 1};
};

}  // namespace takens::cli
