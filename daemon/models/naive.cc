#include "models/naive.h"

#include <array>

#include "archive/archive.h"

namespace takens {
namespace {

// Copies the newest values that are not NaN, newest first, and returns them.
std::span<double> Newest(const Table& table, std::span<double> room) {
  size_t count = 0;
  for (auto value = table.target.rbegin(); value != table.target.rend() && count < room.size(); ++value) {
    if (!std::isnan(*value)) room[count++] = *value;
  }
  return room.first(count);
}

}  // namespace

size_t LastValue::Forecast(const Table& table, std::span<const double> /*memory*/, Outlook out) const {
  std::array<double, 65> room;
  const std::span<const double> recent = Newest(table, room);
  if (recent.empty()) return 0;

  // The mean change over `lag` steps grows as lag^exponent: 0 for noise, 1/2 for a walk, 1 for a trend.
  const auto change = [&](size_t lag) {
    double sum = 0;
    for (size_t i = lag; i < recent.size(); ++i) sum += std::abs(recent[i] - recent[i - lag]);
    return recent.size() > lag ? sum / (recent.size() - lag) : 0;
  };
  const size_t lag = std::max<size_t>(recent.size() / 4, 1);
  const double near = change(1);
  const double slope = lag > 1 ? std::max(change(lag) - near, 0.0) / (std::sqrt(lag) - 1) : near;
  std::ranges::fill(out.values, recent[0]);
  for (size_t lead = 0; lead < out.size(); ++lead)
    out.spreads[lead] = near + slope * (std::sqrt(lead + 1) - 1);
  return out.size();
}

size_t RunningMedian::Forecast(const Table& table, std::span<const double> /*memory*/, Outlook out) const {
  std::array<double, 127> room;
  const std::span<double> recent = Newest(table, room);
  if (recent.empty()) return 0;
  std::ranges::nth_element(recent, recent.begin() + recent.size() / 2);
  const double median = recent[recent.size() / 2];
  double deviation = 0;
  for (const double value : recent) deviation += std::abs(value - median) / recent.size();

  // A level that has held for n steps may not hold for many more.
  std::ranges::fill(out.values, median);
  const double doubt = 1.0 / table.target.size();
  for (size_t lead = 0; lead < out.size(); ++lead) {
    out.spreads[lead] = deviation * std::sqrt(1 + (lead + 1) * doubt);
  }
  return out.size();
}

Fit LastSeason::Train(const FitRequest& request) {
  auto best = std::make_unique<LastSeason>();
  for (const int period : request.cycles) {
    LastSeason candidate;
    candidate.period_ = period;
    candidate.error_ = MeanError(candidate, request.series, request.HeldBack(1, 64), request.reach());
    if (best->period_ == 0 || candidate.error_ < best->error_) *best = candidate;
  }
  return best;
}

size_t LastSeason::Forecast(const Table& table, std::span<const double> /*memory*/, Outlook out) const {
  if (period_ == 0 || table.target.size() < period_) return 0;
  std::ranges::fill(out.spreads, error_);
  for (size_t lead = 0; lead < out.size(); ++lead) {
    if (lead >= period_) {
      out.values[lead] = out.values[lead - period_];
      continue;
    }
    size_t position = table.target.size() + lead - period_;
    while (std::isnan(table.target[position])) {
      if (position < period_) return lead;
      position -= period_;
    }
    out.values[lead] = table.target[position];
  }
  return out.size();
}

void LastSeason::Transfer(Archive& archive) { archive(1, period_)(2, error_); }

}  // namespace takens
