#pragma once

#include "calendar/calendar.h"
#include "forecast/calendar_arbiter.h"
#include "forecast/calendar_trial.h"

namespace takens {

// A stream's calendar, and all that an ensemble keeps about it beyond its weight.
class CalendarSeat {
 public:
  CalendarSeat(int bins, size_t horizon) : calendar_(bins, horizon) {}

  void OnAppend(const Table& table) {
    calendar_.Follow(table);
    trial_.Score(table);
    arbiter_.Score(table);
  }

  // As in Calendar.
  void Reread(const Table& table) {
    calendar_.Reread(table);
    trial_.DropPending();
    arbiter_.pending().clear();
  }

  // A newcomer gets weight at once, so it must first show some promise. Nothing else can speak for the hours
  // when a sensor is silent.
  bool serves() const {
    return calendar_.ready() &&
           ((trial_.decided() ? trial_.serves() : calendar_.ExplainsSignal()) || calendar_.has_silence());
  }
  const Calendar& calendar() const { return calendar_; }

  // Null unless it serves. Valid until this thread's next call.
  const CalendarOutlook* Outlook(const Table& table, size_t leads) const {
    return serves() && calendar_.WriteOutlook(table, leads, Scratch()) ? &Scratch() : nullptr;
  }

  // Amends a forecast that was blended with the table's outlook.
  void Review(const Table& table, EnsembleForecast& forecast) const {
    if (table.outlook != nullptr) arbiter_.Review(*table.outlook, table.end, forecast, nullptr);
  }

  // The same at an internal origin, whose outcomes will be judged.
  void ReviewAndTry(const Table& table, EnsembleForecast& forecast) {
    if (table.outlook != nullptr) arbiter_.Review(*table.outlook, table.end, forecast, &arbiter_.pending());
    if (table.outlook != nullptr || calendar_.WriteOutlook(table, forecast.leads, Scratch()))
      trial_.AddPending(Scratch(), table.end, forecast);
  }

  void Transfer(Archive& archive) { archive(1, calendar_)(2, arbiter_)(3, trial_); }

 private:
  static CalendarOutlook& Scratch() {
    thread_local CalendarOutlook outlook;
    return outlook;
  }

  Calendar calendar_;
  CalendarTrial trial_;
  CalendarArbiter arbiter_;
};

}  // namespace takens
