#pragma once

#include "calendar/calendar_forecast.h"
#include "forecast/ensemble_forecast.h"
#include "forecast/error_ratios.h"
#include "forecast/pending_slots.h"

namespace takens {

// Makes the bands cover as much at quiet hours as at busy ones.
//
// Some models' spreads know the hour and others do not, so how much the blend's lacks has to be learned.
// Forecasts are first classed by the calendar's scale, which is how much days differ at that hour. Like hours
// then share their outcomes, so a few days are enough. What is left is learned for each hour, over weeks.
// The overall width is left to Calibration.
class HourlyCalibration {
 public:
  void Apply(const CalendarForecast& calendar, EnsembleForecast& forecast) const;

  // At each internal origin, before Apply.
  void AddPending(uint64_t origin, const CalendarForecast& calendar, const EnsembleForecast& forecast);
  // After each slot.
  void Learn(const Table& table);
  void DropPending() { pending_.Clear(); }

  void Transfer(Archive& archive) { archive(1, pending_)(2, by_scale_)(3, by_hour_); }

 private:
  static constexpr size_t kScaleClasses = 13;  // Tuned. They are even in the logarithm of the scale.
  static constexpr size_t kHours = 24;
  using ByScale = ErrorRatios<kScaleClasses>;

  struct Issued {
    uint64_t slot = 0;
    double value = 0;
    double spread = 0;
    float scale_class = 0;
    uint32_t hour = 0;

    void Transfer(Archive& archive);
  };

  static float ClassOf(double scale);

  PendingSlots<Issued> pending_;
  ByScale by_scale_;
  ErrorRatios<kHours> by_hour_;
};

}  // namespace takens
