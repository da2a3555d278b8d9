#pragma once

#include "calendar/calendar.h"
#include "forecast/calendar_gate.h"
#include "forecast/hourly_calibration.h"

namespace takens {

// A stream's calendar, and all that an ensemble keeps about it beyond its weight in the blend.
class CalendarMember {
 public:
  CalendarMember(int bins, size_t horizon) : calendar_(bins, horizon) {}

  void OnAppend(const Table& table);
  // As in Calendar.
  void Reread(const Table& table);

  const Calendar& calendar() const { return calendar_; }

  // Amends the blend of a table that has the calendar's forecast.
  void Amend(const Table& table, EnsembleForecast& forecast) const;
  // The same at an internal origin, whose outcomes it will learn from.
  void AmendAndAwait(const Table& table, EnsembleForecast& forecast);

  void Transfer(Archive& archive);

 private:
  Calendar calendar_;
  CalendarGate gate_;
  HourlyCalibration calibration_;
};

}  // namespace takens
