#include "forecast/calendar_member.h"

namespace takens {

void CalendarMember::OnAppend(const Table& table) {
  calendar_.Follow(table);
  gate_.Learn(table);
  calibration_.Learn(table);
}

void CalendarMember::Reread(const Table& table) {
  calendar_.Reread(table);
  gate_.DropPending();
  calibration_.DropPending();
}

void CalendarMember::Amend(const Table& table, EnsembleForecast& forecast) const {
  gate_.Apply(*table.calendar_forecast, forecast);
  calibration_.Apply(*table.calendar_forecast, forecast);
}

void CalendarMember::AmendAndAwait(const Table& table, EnsembleForecast& forecast) {
  gate_.AddPending(table.end, *table.calendar_forecast, forecast);
  gate_.Apply(*table.calendar_forecast, forecast);
  calibration_.AddPending(table.end, *table.calendar_forecast, forecast);
  calibration_.Apply(*table.calendar_forecast, forecast);
}

void CalendarMember::Transfer(Archive& archive) { archive(1, calendar_)(2, gate_)(3, calibration_); }

}  // namespace takens
