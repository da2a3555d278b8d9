#include "labels/turns.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

namespace takens {
namespace {

// A status that is interrupted for one row returns after twice its interval, which this must leave out.
constexpr double kIntervalTolerance = 0.25;
// A value that repeats may hide a step of up to this part of itself, for want of digits,
constexpr double kResolution = 0.01;
// but the jump from the row before was not hidden, so the step is at most about this part of that.
constexpr double kHiddenPartOfJump = 1.0 / 3;

struct LabelHistory {
  double sum = 0;
  bool has_moved = false;
  const LabelledReading* latest = nullptr;
  std::vector<double> intervals;
  std::vector<double> return_intervals;
};

size_t CountSteadyReturns(LabelHistory& label) {
  if (label.intervals.size() < 2) return 0;  // One interval is no pace.
  const auto median = label.intervals.begin() + (std::ssize(label.intervals) - 1) / 2;
  std::ranges::nth_element(label.intervals, median);
  return std::ranges::count_if(label.return_intervals, [usual = *median](double interval) {
    return std::abs(interval - usual) < kIntervalTolerance * usual;
  });
}

double MedianGap(std::vector<double> levels) {
  if (levels.size() < 2) return 0;
  std::ranges::sort(levels);
  std::adjacent_difference(levels.begin(), levels.end(), levels.begin());
  std::sort(levels.begin() + 1, levels.end());
  return levels[(levels.size() + 1) / 2];
}

}  // namespace

Turns CountTurns(std::span<const LabelledReading> readings, size_t label_count) {
  Turns turns{.rows = readings.size()};
  std::vector<LabelHistory> labels(label_count);
  const LabelledReading* before = readings.data();
  double interval = 0;
  for (const LabelledReading& row : readings) {
    LabelHistory& own = labels[row.label];
    const bool change = row.label != before->label;
    const double last_interval = std::exchange(interval, row.time - before->time);
    turns.even_rows += std::abs(interval - last_interval) < kIntervalTolerance * interval;
    turns.changes += change;
    turns.ties += change && row.time == before->time && row.value != before->value;
    turns.rewinds += row.time < before->time;
    turns.rewinding_changes += change && row.time < before->time;
    if (own.latest != nullptr) {
      turns.own_ties += row.time == own.latest->time;
      own.has_moved = own.has_moved || row.value != own.latest->value;
      own.intervals.push_back(row.time - own.latest->time);
    }
    if (own.latest != nullptr && change) {
      const double own_step = std::abs(row.value - own.latest->value);
      const double jump = std::abs(row.value - before->value);
      ++turns.returns;
      turns.jumps += jump;
      turns.own_steps +=
          own_step > 0 ? own_step : std::min(kResolution * std::abs(row.value), kHiddenPartOfJump * jump);
      turns.departures += std::abs(row.value - own.sum / static_cast<double>(own.intervals.size()));
      turns.nearer_returns += own_step < jump;
      turns.farther_returns += own_step > jump;
      own.return_intervals.push_back(own.intervals.back());
    }
    own.sum += row.value;
    before = own.latest = &row;
  }

  std::vector<size_t> sizes;
  std::vector<double> means;
  for (LabelHistory& label : labels) {
    if (label.latest == nullptr) continue;
    sizes.push_back(label.intervals.size() + 1);
    means.push_back(label.sum / static_cast<double>(sizes.back()));
    if (!label.has_moved) turns.fixed_returns += label.return_intervals.size();
    turns.steady_returns += CountSteadyReturns(label);
  }
  const auto rows = static_cast<double>(turns.rows);
  const double mean = std::inner_product(sizes.begin(), sizes.end(), means.begin(), 0.0) / rows;
  for (size_t i = 0; i < sizes.size(); ++i)
    turns.level_spread += static_cast<double>(sizes[i]) / rows * std::abs(means[i] - mean);
  std::ranges::sort(sizes, std::greater());
  turns.level_gap = MedianGap(std::move(means));
  turns.labels = sizes.size();
  turns.second_label_rows = sizes.size() > 1 ? sizes[1] : 0;
  return turns;
}

}  // namespace takens
