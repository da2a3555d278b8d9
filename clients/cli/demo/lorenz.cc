#include "demo/lorenz.h"

namespace takens::cli {

LorenzSensor::LorenzSensor(double step) : step_(step) {
  constexpr double kSettlingTime = 50;
  for (int i = 0; i * step < kSettlingTime; ++i) Next();
}

double LorenzSensor::Next() {
  state_ = FollowFlow(LorenzVelocity, state_, step_);
  return state_[0];
}

}  // namespace takens::cli
