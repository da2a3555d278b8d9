#include "models/naive/last_value.h"

#include <algorithm>
#include <array>

#include "models/naive/newest_values.h"

namespace takens {

constexpr size_t kLastValueWindow = 65;  // Tuned: the values from which the spread is measured.
constexpr size_t kWindowPerLag = 4;      // Tuned: that window over the longer of the two lags.

size_t LastValue::Forecast(const Table& table, std::span<const double> /*memory*/, ForecastSpan out) const {
  std::array<double, kLastValueWindow> room;
  const std::span<const double> recent = NewestValues(table, room);
  if (recent.empty()) return 0;

  // The mean change over `lag` steps is taken as a constant, for noise, plus a random walk's root of lag.
  const auto change = [&](size_t lag) {
    double sum = 0;
    for (size_t i = lag; i < recent.size(); ++i) sum += std::abs(recent[i] - recent[i - lag]);
    return recent.size() > lag ? sum / (recent.size() - lag) : 0;
  };
  const size_t lag = std::max<size_t>(recent.size() / kWindowPerLag, 1);
  const double near = change(1);
  const double slope = lag > 1 ? std::max(change(lag) - near, 0.0) / (std::sqrt(lag) - 1) : near;
  std::ranges::fill(out.values, recent[0]);
  for (size_t lead = 0; lead < out.size(); ++lead)
    out.spreads[lead] = near + slope * (std::sqrt(lead + 1) - 1);
  return out.size();
}

}  // namespace takens
