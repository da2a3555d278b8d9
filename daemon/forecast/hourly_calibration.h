#pragma once

#include <array>
#include <span>

#include "forecast/ensemble_forecast.h"
#include "forecast/pending_slots.h"

namespace takens {

// Makes the bands cover as much at quiet hours as at busy ones.
//
// Some models' spreads know the hour and others do not, so how much the blend's lacks has to be learned.
// Hours are classed by the calendar's scale, which is how much days differ at that hour. Each class has a
// factor: its mean ratio of error to spread, over that of all classes. The overall width is left to
// Calibration.
class HourlyCalibration {
 public:
  // `scales` has the calendar's scale for each lead.
  void Apply(std::span<const double> scales, EnsembleForecast& forecast) const;

  // At each internal origin, before Apply.
  void AddPending(uint64_t origin, std::span<const double> scales, const EnsembleForecast& forecast);
  // After each slot.
  void Learn(const Table& table);
  void DropPending() { pending_.Clear(); }

  void Transfer(Archive& archive);

 private:
  // They are even in the logarithm of the scale, and a scale between two is shared by both.
  static constexpr size_t kClasses = 13;
  using PerClass = std::array<double, kClasses>;

  struct Issued {
    uint64_t slot = 0;
    double value = 0;
    double spread = 0;
    double scale = 1;

    void Transfer(Archive& archive);
  };

  PerClass MeanRatios(double overall) const;
  double OverallRatio() const;

  PendingSlots<Issued> pending_;
  PerClass ratio_sums_ = {};  // Both fade.
  PerClass counts_ = {};
};

}  // namespace takens
