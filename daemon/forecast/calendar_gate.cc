#include "forecast/calendar_gate.h"

#include <algorithm>
#include <cmath>

#include "series/civil_calendar.h"
#include "text/duration.h"

namespace takens {
namespace {

// All tuned.
constexpr double kLeastDisagreement = 2;  // In the calendar's spreads. Its weight grows from here,
constexpr double kFullDisagreement = 4;   // and is full here.
constexpr double kGrossMargin = 5;        // Both are so many times larger for a gross one.
constexpr double kGateMemoryDays = 5;
constexpr double kDaysPresumedWorse = 0.25;
constexpr double kShareToOpen = 0.5;  // In which the calendar was nearer.
constexpr double kShareToOpenFully = 0.7;

double Ramp(double value, double from, double to) {
  return std::clamp((value - from) / (to - from), 0.0, 1.0);
}

// From 0 to 1.
double DisagreementOf(double difference, double spread) {
  if (std::abs(difference) <= kLeastDisagreement * spread) return 0;
  return Ramp(std::abs(difference) / (spread + kTiny), kLeastDisagreement, kFullDisagreement);
}

// The first slot after the latest one's local day.
uint64_t EndOfDay(const Table& table) {
  const LocalTime latest(table.civil->zone, table.time_base->TimeOf(table.end - 1));
  return table.end + static_cast<uint64_t>(static_cast<double>(kDayNs - 1 - latest.time_of_day_ns) /
                                           table.time_base->step_ns);
}

}  // namespace

double CalendarGate::Opening() const {
  return Ramp((nearer_ + NearerToday()) / (days_ + WeightOfToday() + kDaysPresumedWorse), kShareToOpen,
              kShareToOpenFully);
}

double CalendarGate::WeightAt(size_t lead, const CalendarForecast& calendar, double difference) const {
  if (calendar.silent[lead] != 0) return 1;  // No outcome ever tests the other models then.
  const double degree = DisagreementOf(difference, calendar.spreads[lead]);
  if (degree == 0 || calendar.holiday[lead] != 0) return degree;
  const double earned = degree * Opening();
  if (!calendar.verified || lead >= calendar.informed_leads) return earned;
  // A gross disagreement counts with little or no record, as after a backfill, unless that is against it.
  const double days_worse = days_ - nearer_ + degree_today_ * (1 - nearer_today_ / (total_today_ + kTiny));
  const double gross = DisagreementOf(
      difference, kGrossMargin * calendar.spreads[lead] / std::min(calendar.scales[lead], 1.0));
  return std::max(earned, gross * Ramp(days_worse, kDaysPresumedWorse, 0));
}

void CalendarGate::Apply(const CalendarForecast& calendar, EnsembleForecast& forecast) const {
  const double opening = Opening();
  for (size_t lead = 0; lead < forecast.leads; ++lead) {
    const double difference = calendar.values[lead] - forecast.blended[lead];
    const double weight = WeightAt(lead, calendar, difference);
    forecast.blended[lead] += weight * difference;
    forecast.spread[lead] += weight * opening * (calendar.spreads[lead] - forecast.spread[lead]);
  }
}

void CalendarGate::AddPending(uint64_t origin, const CalendarForecast& calendar,
                              const EnsembleForecast& forecast) {
  for (size_t lead = 0; lead < calendar.informed_leads; ++lead) {
    const double degree =
        DisagreementOf(calendar.values[lead] - forecast.blended[lead], calendar.spreads[lead]);
    if (calendar.silent[lead] != 0 || degree == 0) continue;
    pending_.Add({origin + lead, forecast.blended[lead], calendar.values[lead], degree});
    lead = 2 * lead + 1;  // Neighbouring leads say the same thing.
  }
}

void CalendarGate::Learn(const Table& table) {
  if (table.time_base == nullptr) return;
  if (total_today_ > 0 && table.end > day_end_) {
    const double kept = 1 - WeightOfToday() / kGateMemoryDays;
    nearer_ = kept * (nearer_ + NearerToday());
    days_ = kept * (days_ + WeightOfToday());
    if (OddToday()) odd_day_end_ = day_end_;
    nearer_today_ = total_today_ = degree_today_ = 0;
  }
  if (odd_day_end_ &&
      static_cast<double>(table.end - *odd_day_end_) * table.time_base->step_ns > kGateMemoryDays * kDayNs)
    odd_day_end_.reset();
  pending_.TakeArrived(table, [&](const Disagreement& each, double outcome) {
    const double size = std::abs(each.calendar - each.blend);
    if (total_today_ == 0) day_end_ = EndOfDay(table);
    nearer_today_ += std::abs(outcome - each.calendar) < std::abs(outcome - each.blend) ? size : 0;
    total_today_ += size;
    degree_today_ = std::max(degree_today_, each.degree);
  });
}

void CalendarGate::Disagreement::Transfer(Archive& archive) {
  archive(1, slot)(2, blend)(3, calendar)(4, degree);
  archive.Require(std::isfinite(blend - calendar) && degree >= 0 && degree <= 1,
                  "a pending forecast is out of range");
}

void CalendarGate::Transfer(Archive& archive) {
  archive(1, pending_)(2, nearer_)(3, days_)(4, day_end_)(5, nearer_today_)(6, total_today_)(7, odd_day_end_)(
      8, degree_today_);
  archive.Require(std::min({nearer_, days_, nearer_today_, total_today_, degree_today_}) >= 0 &&
                      degree_today_ <= 1 && std::isfinite(nearer_ + days_ + nearer_today_ + total_today_),
                  "the calendar's scores are invalid");
}

}  // namespace takens
