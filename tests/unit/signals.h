#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

#include "../../clients/cli/demo/flow.h"

namespace takens {

inline double Wave(int64_t step, double period = 47.3) {
  return std::sin(2 * std::numbers::pi * step / period);
}

// Standard Gaussian noise that is a function of the step, so that a test can look ahead.
inline double Noise(int64_t step, uint64_t seed = 0) {
  const auto uniform = [&](uint64_t part) {
    uint64_t z = (2 * step + part + 1) * 0x9e3779b97f4a7c15ULL + seed * 0xd1342543de82ef95ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return (static_cast<double>((z ^ (z >> 31)) >> 11) + 0.5) / (1ULL << 53);
  };
  return std::sqrt(-2 * std::log(uniform(0))) * std::cos(2 * std::numbers::pi * uniform(1));
}

template <class Function>
std::vector<double> Sampled(size_t count, Function signal) {
  std::vector<double> values(count);
  for (size_t step = 0; step < count; ++step) values[step] = signal(step);
  return values;
}

inline double Deviation(std::span<const double> values) {
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    sum += value;
    squares += value * value;
  }
  return std::sqrt(squares / values.size() - std::pow(sum / values.size(), 2));
}

// `share` is relative to the standard deviation of the values.
inline std::vector<double> WithNoise(const std::vector<double>& values, double share) {
  const double size = share * Deviation(values);
  return Sampled(values.size(), [&](size_t step) { return values[step] + size * Noise(step); });
}

// The first coordinate of a flow, after its transient.
inline std::vector<double> Flow(Velocity velocity, Point point, double interval, size_t count) {
  std::vector<double> values = Sampled(count + 500, [&](size_t /*step*/) {
    point = FollowFlow(velocity, point, interval);
    return point[0];
  });
  return {values.begin() + 500, values.end()};
}

inline std::vector<double> LorenzSeries(size_t count, double interval = 0.03) {
  return Flow(LorenzVelocity, {1, 0, 20}, interval, count);
}

inline std::vector<double> RosslerSeries(size_t count) {
  const auto field = [](const Point& p) {
    return Point{-p[1] - p[2], p[0] + 0.2 * p[1], 0.2 + p[2] * (p[0] - 5.7)};
  };
  return Flow(field, {1, 1, 0}, 0.2, count);
}

}  // namespace takens
