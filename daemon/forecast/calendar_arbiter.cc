#include "forecast/calendar_arbiter.h"

#include <algorithm>
#include <cmath>

#include "series/civil_calendar.h"
#include "text/duration.h"

namespace takens {
namespace {

// All tuned.
constexpr double kDisputeFrom = 2.5;  // In the calendar's spreads. Its say grows from here,
constexpr double kDisputeFull = 5;    // and is full here.
constexpr double kDisputeMemoryDays = 5;
constexpr double kDaysPresumedLost = 0.25;
constexpr double kWinsForSay = 0.5;      // The share of disputes from which it has a say,
constexpr double kWinsForFullSay = 0.7;  // and a full one.
constexpr double kHourShare = 0.3;       // Of the spread that follows the hour. Some models know it already.

double Ramp(double value, double from, double to) {
  return std::clamp((value - from) / (to - from), 0.0, 1.0);
}

// The first slot after the latest one's local day.
uint64_t EndOfDay(const Table& table) {
  if (table.time_base == nullptr) return table.end;
  const LocalTime latest(table.civil->zone, table.time_base->TimeOf(table.end - 1));
  return table.end + static_cast<uint64_t>(static_cast<double>(kDayNs - 1 - latest.time_of_day_ns) /
                                           table.time_base->step_ns);
}

}  // namespace

double CalendarArbiter::Say() const {
  const double won = won_ + (CountsToday() ? won_today_ / judged_today_ : 0);
  return Ramp(won / (days_ + (CountsToday() ? 1 : 0) + kDaysPresumedLost), kWinsForSay, kWinsForFullSay);
}

void CalendarArbiter::Review(const CalendarOutlook& outlook, uint64_t origin, EnsembleForecast& forecast,
                             std::vector<RivalForecasts>* disputes) const {
  const double say = Say();
  size_t next_noted = 0;
  for (size_t lead = 0; lead < forecast.leads; ++lead) {
    double& value = forecast.blended[lead];
    double& spread = forecast.spread[lead];
    spread *= 1 + kHourShare * (outlook.scales[lead] - 1);
    const double difference = outlook.values[lead] - value;
    // No outcome ever tests the other models at an hour when the sensor is silent.
    double share = outlook.silent[lead] != 0 ? 1 : 0;
    if (share == 0) {
      if (std::abs(difference) <= kDisputeFrom * outlook.spreads[lead]) continue;
      share = say * Ramp(std::abs(difference) / (outlook.spreads[lead] + kTiny), kDisputeFrom, kDisputeFull);
      // Neighbouring leads say the same thing.
      if (disputes != nullptr && lead >= next_noted && lead < outlook.informed_leads &&
          disputes->size() < RivalForecasts::kMostPending) {
        disputes->push_back({origin + lead, value, outlook.values[lead]});
        next_noted = 2 * (lead + 1);
      }
    }
    value += share * difference;
    spread += share * say * (outlook.spreads[lead] - spread);
  }
}

void CalendarArbiter::Score(const Table& table) {
  const auto days_since = [&](uint64_t slot) {
    return table.time_base != nullptr
               ? static_cast<double>(table.end - slot) * table.time_base->step_ns / kDayNs
               : 0;
  };
  if (judged_today_ > 0 && table.end > day_end_) {
    if (CountsToday()) {
      constexpr double kKept = 1 - 1 / kDisputeMemoryDays;
      won_ = kKept * (won_ + won_today_ / judged_today_);
      days_ = kKept * (days_ + 1);
    }
    if (LosesToday()) lost_day_end_ = day_end_;
    won_today_ = judged_today_ = 0;
  }
  if (lost_day_end_ && days_since(*lost_day_end_) > kDisputeMemoryDays) lost_day_end_.reset();
  JudgeArrived(pending_, table, [&](const RivalForecasts& dispute, double outcome) {
    const double stake = std::abs(dispute.calendar - dispute.blend);
    if (judged_today_ == 0) day_end_ = EndOfDay(table);
    won_today_ += std::abs(outcome - dispute.calendar) < std::abs(outcome - dispute.blend) ? stake : 0;
    judged_today_ += stake;
  });
}

void CalendarArbiter::Transfer(Archive& archive) {
  archive(1, pending_)(2, won_)(3, days_)(4, day_end_)(5, won_today_)(6, judged_today_)(7, lost_day_end_);
  archive.Require(std::min({won_, days_, won_today_, judged_today_}) >= 0 &&
                      std::isfinite(won_ + days_ + won_today_ + judged_today_),
                  "the calendar's record is invalid");
}

}  // namespace takens
