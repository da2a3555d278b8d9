#include "demo/lorenz.h"

namespace takens::cli {
namespace {

using Point = std::array<double, 3>;

Point Velocity(const Point& p) {
  return {10 * (p[1] - p[0]), p[0] * (28 - p[2]) - p[1], p[0] * p[1] - 8 * p[2] / 3};
}

Point Moved(const Point& p, const Point& velocity, double time) {
  return {p[0] + time * velocity[0], p[1] + time * velocity[1], p[2] + time * velocity[2]};
}

}  // namespace

LorenzSensor::LorenzSensor(double step) : step_(step) {
  constexpr double kSettlingTime = 50;
  for (int i = 0; i * step < kSettlingTime; ++i) Next();
}

double LorenzSensor::Next() {
  constexpr int kSubsteps = 4;  // Of the classical Runge-Kutta method.
  const double h = step_ / kSubsteps;
  for (int i = 0; i < kSubsteps; ++i) {
    const Point k1 = Velocity(state_);
    const Point k2 = Velocity(Moved(state_, k1, h / 2));
    const Point k3 = Velocity(Moved(state_, k2, h / 2));
    const Point k4 = Velocity(Moved(state_, k3, h));
    state_ = Moved(Moved(Moved(Moved(state_, k1, h / 6), k2, h / 3), k3, h / 3), k4, h / 6);
  }
  return state_[0];
}

}  // namespace takens::cli
