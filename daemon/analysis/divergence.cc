#include "analysis/divergence.h"

#include <algorithm>
#include <cmath>

#include "numerics/least_squares.h"

namespace takens {
namespace {

constexpr size_t kPairsSought = 2000;
constexpr size_t kFewestPairs = 100;
constexpr size_t kDelaysFollowed = 80;

// Compares windows of three delays, which is about one turn of a flow. So long a window evens out the
// stretching within a turn, and lines the pair up with the unstable direction.
class Trajectories {
 public:
  struct Pair {
    size_t first = 0;
    size_t second = 0;
    double shift = 0;  // The fraction of a step by which the second passes closest.
    double distance = 0;
  };

  Trajectories(std::span<const double> values, size_t delay)
      : values_(values),
        delay_(delay),
        spacing_(std::max<size_t>(delay / 4, 1)),
        window_(3 * delay / spacing_ * spacing_) {}

  size_t window() const { return window_; }
  size_t spacing() const { return spacing_; }

  // Each of the pair starts within [1, end).
  std::optional<Pair> Nearest(size_t first, size_t end) const {
    Pair pair{.first = first};
    double least = INFINITY;
    for (size_t second = 1; second < end; ++second) {
      if (std::max(first, second) - std::min(first, second) < window_ + 4 * delay_) continue;
      double sum = 0;
      for (size_t i = 0; i <= window_ && sum < least; i += spacing_)
        sum += Square(values_[first + i] - values_[second + i]);
      if (!(sum < least)) continue;
      least = sum;
      pair.second = second;
    }
    if (least == 0 || least == INFINITY) return std::nullopt;
    if (delay_ > 1) pair.shift = ClosestShift(pair);
    pair.distance = Distance(pair, 0);
    return std::isnan(pair.distance) ? std::nullopt : std::optional(pair);
  }

  double Distance(const Pair& pair, size_t later) const {
    double sum = 0;
    for (size_t i = later; i <= later + window_; i += spacing_) {
      const double* at = &values_[pair.second + i];
      const double between =
          at[0] + pair.shift * (at[1] - at[-1] + pair.shift * (at[1] - 2 * at[0] + at[-1])) / 2;
      sum += Square(values_[pair.first + i] - between);
    }
    return std::sqrt(sum * spacing_ / (window_ + spacing_));
  }

 private:
  static double Square(double x) { return x * x; }

  // An offset along the flow neither grows nor shrinks, and would hide the growth of the rest.
  double ClosestShift(const Pair& pair) const {
    double along = 0;
    double speed = 1e-18;
    for (size_t i = 0; i <= window_; i += spacing_) {
      const double velocity = (values_[pair.second + i + 1] - values_[pair.second + i - 1]) / 2;
      along += (values_[pair.first + i] - values_[pair.second + i]) * velocity;
      speed += Square(velocity);
    }
    return std::clamp(along / speed, -0.5, 0.5);
  }

  std::span<const double> values_;
  size_t delay_;
  size_t spacing_;
  size_t window_;
};

Divergence::Line FitLine(const Divergence& curve, size_t first, size_t last) {
  numerics::RidgeRegression regression(1);
  regression.Add(last - first + 1, [&](size_t i, std::span<double> row) {
    row[0] = curve.steps[first + i];
    row[1] = curve.log_distances[first + i];
    return true;
  });
  const std::vector<double> solution = regression.Solve(0);
  return {curve.steps[first], curve.steps[last], solution[1], solution[0]};
}

// The line starts once the values that chose the pairs have left the window, and ends before the distance
// levels off.
void FindStraightPart(Divergence& curve, size_t window) {
  const std::vector<double>& logs = curve.log_distances;
  const double top = std::ranges::max(logs);
  const size_t first = std::ranges::lower_bound(curve.steps, window) - curve.steps.begin();
  const size_t last = std::ranges::find_if(logs, [&](double log) { return log > top - 0.9; }) - logs.begin();
  if (last < first + 4 || logs[last] - logs[first] < 1.3) {
    curve.doubt = top < -1.5 ? "neighbours stay together" : "neighbours part at once, as they do in noise";
    return;
  }
  const size_t middle = (first + last) / 2;
  const double bend = FitLine(curve, middle, last).exponent / FitLine(curve, first, middle).exponent;
  const double relapse = top - *std::min_element(std::ranges::max_element(logs), logs.end());
  if (bend > 0.4 && bend < 2.2 && top > -1.5 && relapse < 1) {
    curve.line = FitLine(curve, first, last);
  } else {
    curve.doubt = "neighbours part, but not at a steady exponential rate";
  }
}

}  // namespace

Divergence MeasureDivergence(std::span<const double> values, int delay, double noise) {
  const Trajectories trajectories(values, delay);
  const size_t followed = std::min(kDelaysFollowed * delay, values.size() / 6);
  std::vector<Trajectories::Pair> pairs;
  if (followed > 4 * trajectories.window()) {
    const size_t end = values.size() - trajectories.window() - followed - 1;
    for (size_t first = 1; first < end; first += end / kPairsSought + 1) {
      if (const auto pair = trajectories.Nearest(first, end)) pairs.push_back(*pair);
    }
  }
  // The closer pairs have the further to go.
  std::ranges::sort(pairs, {}, &Trajectories::Pair::distance);
  pairs.resize(pairs.size() * 2 / 3);
  if (pairs.size() < kFewestPairs) return {.doubt = "too few pairs of nearby trajectories to follow"};

  // Noise adds a constant to the squared distance. If pairs start closer than it would let them, its bound
  // is loose, as it is for a coarsely sampled signal.
  const double start = pairs[pairs.size() * 3 / 4].distance;
  const double from_noise = noise < start ? std::min(2 * noise * noise, start * start / 2) + 1e-24 : 1e-24;
  Divergence curve;
  for (size_t later = 0; later < followed; later += trajectories.spacing()) {
    double sum = 0;
    size_t count = 0;
    for (const Trajectories::Pair& pair : pairs) {
      const double distance = trajectories.Distance(pair, later);
      if (std::isnan(distance)) continue;
      sum += std::log(std::max(distance * distance - from_noise, from_noise / 8)) / 2;
      ++count;
    }
    if (count < kFewestPairs) break;
    curve.steps.push_back(later);
    curve.log_distances.push_back(sum / count);
  }
  FindStraightPart(curve, trajectories.window());
  return curve;
}

}  // namespace takens
