#pragma once

#include <optional>
#include <vector>

#include "calendar/calendar_outlook.h"
#include "forecast/ensemble_forecast.h"
#include "forecast/rival_forecasts.h"

namespace takens {

// Settles the leads at which the blend is several of the calendar's spreads away from the calendar.
//
// The blend's weights follow the latest forecasts, so a quiet night makes them forget who knew of yesterday's
// morning. Disputes are rare, and their record is kept however long ago they were. A day's disputes count as
// one, and a lone lost day is taken for an odd one. While the calendar wins most, it has its way in the next.
class CalendarArbiter {
 public:
  // Also gives the spreads the calendar's knowledge of the hour. It keeps a few of the disputes of an
  // internal origin in any `disputes`.
  void Review(const CalendarOutlook& outlook, uint64_t origin, EnsembleForecast& forecast,
              std::vector<RivalForecasts>* disputes) const;
  // Judges the pending disputes whose slots have come.
  void Score(const Table& table);
  std::vector<RivalForecasts>& pending() { return pending_; }

  void Transfer(Archive& archive);

 private:
  // As a share of the difference, from 0 to 1.
  double Say() const;
  bool LosesToday() const { return 2 * won_today_ < judged_today_; }
  bool CountsToday() const { return judged_today_ > 0 && (lost_day_end_ || !LosesToday()); }

  std::vector<RivalForecasts> pending_;
  // The share of each day's disputes that the calendar won, by their size, summed over so many days. Both
  // fade.
  double won_ = 0;
  double days_ = 0;
  // The same for the local day of the latest dispute, which ends at this slot.
  uint64_t day_end_ = 0;
  double won_today_ = 0;
  double judged_today_ = 0;
  std::optional<uint64_t> lost_day_end_;  // Of the latest day that it lost, while that is recent.
};

}  // namespace takens
