#include "forecast/hourly_calibration.h"

#include <algorithm>
#include <cmath>

namespace takens {
namespace {

// All tuned.
constexpr double kQuietestScale = 1.0 / 16;  // That of the first class.
constexpr double kClassesPerDoubling = 2;
constexpr size_t kLeadsOfOrigin = 8;
constexpr double kBorrowedForScale = 0.5;  // In sampled outcomes.
constexpr double kBorrowedForHour = 30;    // In days.

}  // namespace

float HourlyCalibration::ClassOf(double scale) {
  return static_cast<float>(
      std::clamp<double>(kClassesPerDoubling * std::log2(scale / kQuietestScale), 0, kScaleClasses - 1));
}

void HourlyCalibration::Apply(const CalendarForecast& calendar, EnsembleForecast& forecast) const {
  const auto of_scales = by_scale_.Relative(kBorrowedForScale);
  const auto of_hours = by_hour_.Relative(kBorrowedForHour);
  double of_scale = 1;
  for (size_t lead = 0; lead < forecast.leads; ++lead) {
    if (lead == 0 || calendar.scales[lead] != calendar.scales[lead - 1])
      of_scale = ByScale::At(of_scales, ClassOf(calendar.scales[lead]));
    forecast.spread[lead] *= of_scale * of_hours[calendar.hours[lead]];
  }
}

void HourlyCalibration::AddPending(uint64_t origin, const CalendarForecast& calendar,
                                   const EnsembleForecast& forecast) {
  const size_t stride = (forecast.leads + kLeadsOfOrigin - 1) / kLeadsOfOrigin;
  for (size_t lead = stride / 2; lead < forecast.leads; lead += stride) {
    pending_.Add({origin + lead, forecast.blended[lead], forecast.spread[lead],
                  ClassOf(calendar.scales[lead]), calendar.hours[lead]});
  }
}

void HourlyCalibration::Learn(const Table& table) {
  pending_.TakeArrived(table, [&](const Issued& issued, double outcome) {
    // A signal at rest says nothing about its errors once it moves.
    if (outcome == issued.value || table.time_base == nullptr) return;
    const double ratio = std::abs(outcome - issued.value) / (issued.spread + kTiny);
    const double of_scale = ByScale::At(by_scale_.Relative(kBorrowedForScale), issued.scale_class);
    by_scale_.Learn(issued.scale_class, of_scale, ratio, /*weight=*/1);
    // The errors of one hour on one day rise and fall together, so they count as one.
    const double weight = std::min(static_cast<double>(table.time_base->step_ns) / kHourNs, 1.0);
    by_hour_.Learn(issued.hour, by_hour_.Relative(kBorrowedForHour)[issued.hour], ratio / of_scale, weight);
  });
}

void HourlyCalibration::Issued::Transfer(Archive& archive) {
  archive(1, slot)(2, value)(3, spread)(4, scale_class)(5, hour);
  archive.Require(std::isfinite(value + spread) && spread >= 0 && scale_class >= 0 &&
                      scale_class <= kScaleClasses - 1 && hour < kHours,
                  "a pending forecast is out of range");
}

}  // namespace takens
