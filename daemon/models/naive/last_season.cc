#include "models/naive/last_season.h"

#include "archive/archive.h"

namespace takens {

constexpr size_t kSeasonRuns = 64;  // Tuned: held back, to score each cycle.

Fit LastSeason::Train(const FitRequest& request) {
  auto best = std::make_unique<LastSeason>();
  for (const int period : request.cycles) {
    LastSeason candidate;
    candidate.period_ = period;
    candidate.error_ =
        MeanError(candidate, request.series, request.HeldBack(1, kSeasonRuns), request.reach());
    if (best->period_ == 0 || candidate.error_ < best->error_) *best = candidate;
  }
  return best;
}

size_t LastSeason::Forecast(const Table& table, std::span<const double> /*memory*/, ForecastSpan out) const {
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
