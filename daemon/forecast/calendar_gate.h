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
// the nearer in most of them. One day on which it is not is taken for an odd day. It is always open for a
// listed holiday, which no other model knows of.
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

  // From 0 to 1.
  double Opening() const;
  bool WorseToday() const { return 2 * nearer_today_ < total_today_; }
  bool CountsToday() const { return total_today_ > 0 && (worse_day_end_ || !WorseToday()); }

  PendingSlots<Disagreement> pending_;
  // The share of each day's disagreements, by size, in which the calendar was nearer, summed over so many
  // days. Both fade.
  double nearer_ = 0;
  double days_ = 0;
  // The sizes for the local day of the latest disagreement, which ends at this slot.
  uint64_t day_end_ = 0;
  double nearer_today_ = 0;
  double total_today_ = 0;
  bool full_today_ = false;  // One was of the full degree. Noise alone may decide slighter ones.
  bool scored_ = false;      // Any earlier day was.
  std::optional<uint64_t> worse_day_end_;  // Of the latest day on which it was worse, while that is recent.
};

}  // namespace takens
