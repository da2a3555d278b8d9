#include "labels/turns.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace takens {
namespace {

// A status that is interrupted for one row returns after twice its interval, which this must leave out.
constexpr double kIntervalTolerance = 0.25;
// Within one noisy series, about a fifth of the steps are this many times the step beside them.
constexpr double kJumpRatio = 3;

struct LabelHistory {
  const LabelledReading* latest = nullptr;
  std::vector<double> intervals;
  std::vector<double> return_intervals;
};

size_t CountSteadyReturns(LabelHistory& label) {
  if (label.return_intervals.empty()) return 0;
  const auto median = label.intervals.begin() + (std::ssize(label.intervals) - 1) / 2;
  std::ranges::nth_element(label.intervals, median);
  return std::ranges::count_if(label.return_intervals, [usual = *median](double interval) {
    return std::abs(interval - usual) < kIntervalTolerance * usual;
  });
}

}  // namespace

Turns CountTurns(std::span<const LabelledReading> readings, size_t label_count) {
  Turns turns{.rows = readings.size()};
  std::vector<LabelHistory> labels(label_count);
  const LabelledReading* before = readings.data();
  for (const LabelledReading& row : readings) {
    LabelHistory& own = labels[row.label];
    const bool change = row.label != before->label;
    turns.changes += change;
    turns.ties += change && row.time == before->time && row.value != before->value;
    turns.rewinds += row.time < before->time;
    turns.rewinding_changes += change && row.time < before->time;
    if (own.latest != nullptr) {
      turns.own_ties += row.time == own.latest->time;
      own.intervals.push_back(row.time - own.latest->time);
    }
    if (own.latest != nullptr && change) {
      const double own_step = std::abs(row.value - own.latest->value);
      ++turns.returns;
      turns.smooth_returns += std::abs(row.value - before->value) > kJumpRatio * own_step;
      turns.moving_returns += own_step > 0;
      own.return_intervals.push_back(own.intervals.back());
    }
    before = own.latest = &row;
  }

  std::vector<size_t> sizes;
  for (LabelHistory& label : labels) {
    if (label.latest != nullptr) sizes.push_back(label.intervals.size() + 1);
    turns.steady_returns += CountSteadyReturns(label);
  }
  std::ranges::sort(sizes, std::greater());
  turns.labels = sizes.size();
  turns.second_label_rows = sizes.size() > 1 ? sizes[1] : 0;
  return turns;
}

}  // namespace takens
