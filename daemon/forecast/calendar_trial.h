#pragma once

#include <vector>

#include "calendar/calendar_outlook.h"
#include "forecast/ensemble_forecast.h"
#include "forecast/rival_forecasts.h"

namespace takens {

// Whether the calendar takes part. As a hedge it would spoil models that are far more exact, as on a tide or
// a clear sky. So it sits out while it has lately had much the larger error in two more rounds than not. A
// round is at least a day.
class CalendarTrial {
 public:
  // Whether it has had enough rounds to tell.
  bool decided() const;
  bool serves() const;

  // At each internal origin.
  void AddPending(const CalendarOutlook& outlook, uint64_t origin, const EnsembleForecast& forecast);
  // After each slot.
  void Score(const Table& table);
  void DropPending() { pending_.clear(); }

  void Transfer(Archive& archive);

 private:
  std::vector<RivalForecasts> pending_;
  uint64_t round_first_ = 0;
  uint32_t outcomes_ = 0;  // In this round, and the sums of their errors.
  double blend_error_ = 0;
  double calendar_error_ = 0;
  uint32_t rounds_lost_ = 0;
  uint32_t rounds_ = 0;  // Counted only until it is decided.
};

}  // namespace takens
