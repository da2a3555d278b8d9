#include "events/runaway.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace takens {
namespace {

constexpr size_t kShortestClimb = 8;
constexpr size_t kLongestClimb = 4096;
// A climb is this many times its scatter, which a random walk seldom manages,
constexpr double kStraightness = 12;
// and has passed the earlier values by this share of their range.
constexpr double kNovelty = 0.15;

struct Line {
  double end = 0;
  double slope = 0;
  double scatter = 0;
  double slope_error = 0;
};

// Least squares, about the last value so that a large offset costs no precision. NaN if a value is.
Line FitLine(std::span<const double> values, double sign) {
  const auto n = static_cast<double>(values.size());
  const double middle = (n - 1) / 2;
  double sum = 0;
  double moment = 0;
  double squares = 0;
  const double* x = values.data();
  const double last = values.back();
#pragma omp simd simdlen(4) reduction(+ : sum, moment, squares)
  for (int i = 0; i < static_cast<int>(values.size()); ++i) {
    const double y = sign * (x[i] - last);
    sum += y;
    moment += y * (i - middle);
    squares += y * y;
  }
  const double spread = n * (n * n - 1) / 12;
  const double slope = moment / spread;
  const double scatter = std::sqrt(std::max(squares - sum * sum / n - slope * moment, 0.0) / (n - 2));
  return {sign * values.back() + sum / n + slope * middle, slope, scatter, scatter / std::sqrt(spread)};
}

// A quick look, which a straight climb passes by several times its scatter.
bool Rises(std::span<const double> values, double sign) {
  const auto rises = [&](size_t from, size_t to) { return sign * (values[to] - values[from]) > 0; };
  const size_t last = values.size() - 1;
  return (rises(0, last / 2) || rises(1, last / 2 + 1)) &&
         (rises(last / 2 - 1, last - 1) || rises(last / 2, last));
}

bool IsLevellingOff(std::span<const double> climb, const Line& line, double sign) {
  const Line early = FitLine(climb.first(climb.size() / 2), sign);
  const Line late = FitLine(climb.last(climb.size() / 2), sign);
  return late.slope + 2 * late.slope_error < 0.85 * early.slope ||
         sign * climb.back() < line.end - 4 * line.scatter - 0.01 * line.slope;
}

bool IsNovel(std::span<const double> earlier, const Line& line, double sign) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (double value : earlier) {
    low = std::min(low, sign * value);
    high = std::max(high, sign * value);
  }
  return line.end - high > std::max(kNovelty * (high - low), 2 * line.scatter);
}

}  // namespace

std::optional<Runaway> FindRunaway(const SlotSeries& series, double sign) {
  const GlitchScreen& screen = series.screen();
  const double below_record = sign > 0 ? screen.high() - series.level() : series.level() - screen.low();
  if (series.counter() || series.wrap() || below_record > screen.range() / 4) return std::nullopt;

  const std::span<const double> values = series.history().values();
  std::optional<Line> best;
  size_t best_length = 0;
  for (size_t length = kShortestClimb; length <= std::min(kLongestClimb, values.size() / 2);
       length += length / 2) {
    if (!Rises(values.last(length), sign)) continue;
    const Line line = FitLine(values.last(length), sign);
    const double rise = line.slope * static_cast<double>(length);
    const bool straight = rise > kStraightness * line.scatter && rise > kNovelty / 2 * screen.range();
    if (!straight || (best && line.slope_error > best->slope_error + 1e-6 * line.slope)) continue;
    best = line;
    best_length = length;
  }
  if (!best || IsLevellingOff(values.last(best_length), *best, sign) ||
      !IsNovel(values.first(values.size() - best_length), *best, sign)) {
    return std::nullopt;
  }
  return Runaway{best->end, best->slope, best->slope_error, best->scatter};
}

}  // namespace takens
