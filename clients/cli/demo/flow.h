#pragma once

#include <array>
#include <cstddef>

// Three-dimensional flows, for the demo's sensor and for the tests' signals.
namespace takens {

using Point = std::array<double, 3>;
using Velocity = Point (*)(const Point&);

inline Point LorenzVelocity(const Point& p) {
  return {10 * (p[1] - p[0]), p[0] * (28 - p[2]) - p[1], p[0] * p[1] - 8 * p[2] / 3};
}

// Where the flow takes `point` in `time`, by four steps of the classical Runge-Kutta method.
inline Point FollowFlow(Velocity velocity, Point point, double time) {
  constexpr int kSubsteps = 4;
  const auto moved = [](Point from, const Point& slope, double by) {
    for (size_t i = 0; i < from.size(); ++i) from[i] += by * slope[i];
    return from;
  };
  const double h = time / kSubsteps;
  for (int i = 0; i < kSubsteps; ++i) {
    const Point a = velocity(point);
    const Point b = velocity(moved(point, a, h / 2));
    const Point c = velocity(moved(point, b, h / 2));
    const Point d = velocity(moved(point, c, h));
    point = moved(moved(moved(moved(point, a, h / 6), b, h / 3), c, h / 3), d, h / 6);
  }
  return point;
}

}  // namespace takens
