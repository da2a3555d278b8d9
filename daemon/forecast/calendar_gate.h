#pragma once

#include <optional>

#include "calendar/calendar_forecast.h"
#include "forecast/ensemble_forecast.h"
#include "forecast/pending_slots.h"

namespace takens {

// A gate, as in a mixture of experts: it gives the calendar more weight at the leads where the blend is
// several of the calendar's spreads away from it.
//
// The blend's weights follow the latest forecasts, so over a quiet night they forget which model foresaw
// yesterday morning. The gate scores such disagreements alone, by the day, and is open while the calendar is
// the nearer in most of them. A lone day on which it is grossly wrong is taken for an odd one. It is always
// open for a listed holiday, which no other model knows of.
class CalendarGate {
 public:
  void Apply(const CalendarForecast& calendar, EnsembleForecast& forecast) const;

  // At each internal origin, before Apply.
  void AddPending(uint64_t origin, const CalendarForecast& calendar, const EnsembleForecast& forecast);
  // After each slot.
  void Learn(const Table& table);
  void DropPending() { pending_.Clear(); }

  void Transfer(Archive& archive);

 private:
  struct Disagreement {
    uint64_t slot = 0;
    double blend = 0;
    double calendar = 0;
    double degree = 0;  // Up to 1.

    void Transfer(Archive& archive);
  };

  // Both are from 0 to 1.
  double Opening() const;
  double WeightAt(size_t lead, const CalendarForecast& calendar, double difference) const;
  bool OddToday() const { return degree_today_ == 1 && 2 * nearer_today_ < total_today_; }
  double WeightOfToday() const { return OddToday() && !odd_day_end_ ? 0 : degree_today_; }
  double NearerToday() const { return total_today_ > 0 ? WeightOfToday() * nearer_today_ / total_today_ : 0; }

  PendingSlots<Disagreement> pending_;
  // The share of each day's disagreements, by size, in which the calendar was nearer, summed over so many
  // days. Both fade.
  double nearer_ = 0;
  double days_ = 0;
  // The sizes for the local day of the latest disagreement, which ends at this slot.
  uint64_t day_end_ = 0;
  double nearer_today_ = 0;
  double total_today_ = 0;
  double degree_today_ = 0;  // The largest. The day counts for so much, since noise may decide slight ones.
  std::optional<uint64_t> odd_day_end_;  // Of the latest odd day, while that is recent.
};

}  // namespace takens
