#pragma once

#include <span>
#include <string>

#include "analysis/backtest.h"

namespace takens::v1 {
class Forecast;
}

namespace takens::cli {

// Scores the demo's forecasts against the simulation, whose future is known here and not to the daemon.
class Scoreboard {
 public:
  // `truth` starts with the last reading before the forecast's first step, and reaches its last.
  void Add(const v1::Forecast& forecast, std::span<const double> truth);

  uint64_t forecasts() const { return forecasts_; }
  const ErrorScore& overall() const { return overall_; }
  const std::vector<ErrorScore>& by_lead() const { return by_lead_; }

 private:
  uint64_t forecasts_ = 0;
  ErrorScore overall_;
  std::vector<ErrorScore> by_lead_;
};

}  // namespace takens::cli
