#pragma once

#include <optional>

#include "calendar/calendar_forecast.h"
#include "calendar/departures.h"
#include "calendar/profile_clock.h"
#include "calendar/week_profile.h"
#include "series/table.h"

namespace takens {

// What a stream does at each hour of the local day and week. It remembers weeks, however short the history
// is, and forecasts the profile of the day to come plus what will be left of the present departure from it.
class Calendar {
 public:
  // 0 if the step is too long for a calendar.
  static int BinsPerDay(int64_t step_ns);

  Calendar(int bins, size_t horizon) : horizon_(horizon), record_(bins), departures_(horizon) {}

  // Learns the slots that it has not yet seen.
  void Follow(const Table& table);
  // The table has other slots beneath the same present, or another civil calendar.
  void Reread(const Table& table);

  // It is, a day after the first reading, unless most of that day was an outage.
  bool ready() const { return !profile_.empty(); }
  // False unless it is ready.
  bool WriteForecast(const Table& table, size_t leads, CalendarForecast& out) const;
  // How much the latest reading's hour varies, where the average hour is 1.
  double latest_scale() const { return latest_scale_; }
  bool has_silence() const { return profile_.has_silence(); }
  // How long the sensor usually stays silent after its latest reading, with a margin. 0 if it usually goes
  // on.
  double UsualSilenceNs(const Table& table) const;
  bool seems_in_another_zone() const { return clock_.seems_in_another_zone(); }

  void Transfer(Archive& archive);

 private:
  // Where a slot falls on the profile's clock.
  struct Place {
    int32_t date = 0;
    double bins = 0;  // Since midnight.
  };

  Place PlaceOf(const Table& table, uint64_t slot) const {
    return PlaceAt(table, table.time_base->TimeOf(slot));
  }
  Place PlaceAt(const Table& table, int64_t slot_ns) const;
  bool IsSilentAt(const Table& table, int64_t slot_ns) const;
  void Learn(const Table& table, uint64_t slot);
  void Rebuild(const Table& table);
  void CloseDay(const Table& table, uint64_t end);

  size_t horizon_;
  ProfileClock clock_;
  DayRecord record_;
  WeekProfile profile_;
  Departures departures_;
  uint64_t end_ = 0;                      // Of the slots that it has seen.
  uint64_t day_first_ = 0;                // The open day's first slot.
  int64_t first_ns_ = 0;                  // The first reading's time.
  std::optional<uint64_t> rebuild_slot_;  // Of the profile, once a day has closed.
  int64_t latest_ns_ = 0;
  double latest_ = 0;  // The latest reading.
  double latest_scale_ = 1;
};

}  // namespace takens
