#include "models/naive/running_median.h"

#include <algorithm>
#include <array>

#include "models/naive/newest_values.h"

namespace takens {

constexpr size_t kMedianWindow = 127;  // Tuned.

size_t RunningMedian::Forecast(const Table& table, std::span<const double> /*memory*/,
                               ForecastSpan out) const {
  std::array<double, kMedianWindow> room;
  const std::span<double> recent = NewestValues(table, room);
  if (recent.empty()) return 0;
  std::ranges::nth_element(recent, recent.begin() + recent.size() / 2);
  const double median = recent[recent.size() / 2];
  double deviation = 0;
  for (const double value : recent) deviation += std::abs(value - median) / recent.size();

  // A level that has held for n steps may not hold for many more.
  std::ranges::fill(out.values, median);
  const double drift = 1.0 / table.target.size();
  for (size_t lead = 0; lead < out.size(); ++lead) {
    out.spreads[lead] = deviation * std::sqrt(1 + (lead + 1) * drift);
  }
  return out.size();
}

}  // namespace takens
