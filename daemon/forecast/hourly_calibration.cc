#include "forecast/hourly_calibration.h"

#include <algorithm>
#include <cmath>

#include "text/duration.h"

namespace takens {
namespace {

// Both tuned.
constexpr size_t kLeadsOfOrigin = 8;
// Errors within so long rise and fall together, so they count as one. A fast stream then remembers whole
// days.
constexpr double kOutcomeSpanNs = 15 * kMinuteNs;

double ContrastAt(size_t lead, const CalendarForecast& calendar, const EnsembleForecast& forecast) {
  return std::min(calendar.spreads[lead] / (forecast.spread[lead] + kTiny), kLargestValue);
}

}  // namespace

void HourlyCalibration::Apply(const CalendarForecast& calendar, EnsembleForecast& forecast) const {
  double of_scale = 1;
  for (size_t lead = 0; lead < forecast.leads; ++lead) {
    if (lead == 0 || calendar.scales[lead] != calendar.scales[lead - 1])
      of_scale = by_scale_.Factor(calendar.scales[lead]);
    forecast.spread[lead] *= of_scale * by_contrast_.Factor(ContrastAt(lead, calendar, forecast));
  }
}

void HourlyCalibration::AddPending(uint64_t origin, const CalendarForecast& calendar,
                                   const EnsembleForecast& forecast) {
  const size_t stride = (forecast.leads + kLeadsOfOrigin - 1) / kLeadsOfOrigin;
  for (size_t lead = stride / 2; lead < forecast.leads; lead += stride) {
    pending_.Add({origin + lead, forecast.blended[lead], forecast.spread[lead],
                  ContrastAt(lead, calendar, forecast), calendar.scales[lead]});
  }
}

void HourlyCalibration::Learn(const Table& table) {
  pending_.TakeArrived(table, [&](const Issued& issued, double outcome) {
    // A signal at rest says nothing about its errors once it moves.
    if (outcome == issued.value || table.time_base == nullptr) return;
    const double ratio = std::abs(outcome - issued.value) / (issued.spread + kTiny);
    const double weight = std::min(table.time_base->step_ns / kOutcomeSpanNs, 1.0);
    by_scale_.Learn(issued.scale, ratio / by_contrast_.Factor(issued.contrast), weight);
    by_contrast_.Learn(issued.contrast, ratio, weight);
  });
}

void HourlyCalibration::Issued::Transfer(Archive& archive) {
  archive(1, slot)(2, value)(3, spread)(4, contrast)(5, scale);
  archive.Require(
      std::isfinite(value + spread + contrast + scale) && std::min({spread, contrast, scale}) >= 0,
      "a pending forecast is out of range");
}

}  // namespace takens
