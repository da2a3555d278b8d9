#pragma once

#include "calendar/calendar_forecast.h"
#include "forecast/ensemble_forecast.h"
#include "forecast/error_ratios.h"
#include "forecast/pending_slots.h"

namespace takens {

// Makes the bands cover as much at quiet hours as at busy ones.
//
// Some models' spreads know the hour and others do not, so how much the blend's lacks has to be learned. It
// is learned from the contrast, which is the calendar's spread over the blend's. What is left is learned from
// the calendar's scale, which tells the hour even where the calendar forecasts poorly. The overall width is
// left to Calibration.
class HourlyCalibration {
 public:
  void Apply(const CalendarForecast& calendar, EnsembleForecast& forecast) const;

  // At each internal origin, before Apply.
  void AddPending(uint64_t origin, const CalendarForecast& calendar, const EnsembleForecast& forecast);
  // After each slot.
  void Learn(const Table& table);
  void DropPending() { pending_.Clear(); }

  void Transfer(Archive& archive) { archive(1, pending_)(2, by_contrast_)(3, by_scale_); }

 private:
  struct Issued {
    uint64_t slot = 0;
    double value = 0;
    double spread = 0;
    double contrast = 1;
    double scale = 1;

    void Transfer(Archive& archive);
  };

  PendingSlots<Issued> pending_;
  ErrorRatios by_contrast_;
  ErrorRatios by_scale_;
};

}  // namespace takens
