#pragma once

#include <algorithm>

#include "calendar/calendar_forecast.h"
#include "models/fit_request.h"

namespace takens {

// Offers the forecast of the stream's calendar to the blend. The calendar learns at every step, so there is
// no fit.
class CalendarModel final : public Model {
 public:
  static Fit Train(const FitRequest& /*request*/) { return nullptr; }

  size_t Forecast(const Table& table, std::span<const double> /*memory*/, ForecastSpan out) const override {
    if (table.calendar_forecast == nullptr) return 0;
    const size_t leads = std::min(out.size(), table.calendar_forecast->values.size());
    std::copy_n(table.calendar_forecast->values.begin(), leads, out.values.begin());
    std::copy_n(table.calendar_forecast->spreads.begin(), leads, out.spreads.begin());
    return leads;
  }

  void Transfer(Archive& /*archive*/) override {}
};

}  // namespace takens
