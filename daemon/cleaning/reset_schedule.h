#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "series/history.h"

namespace takens {

// Learns when a counter resets, if it does so every hour, day, week or month. Times are those of the
// history's slots, and a history without them has no schedule.
class ResetSchedule {
 public:
  // For each reading, before it is appended: one that is lower than the one before, and any other.
  void NoteReset(const History& history, double reading);
  void NoteReading(const History& history, double reading);

  bool known() const { return period_.has_value(); }
  // The leads, from 0 and below `horizon`, whose readings will be the first after a reset.
  void WriteLeads(const History& history, size_t horizon, std::vector<size_t>& leads) const;
  // What such a reading usually is.
  double restart() const { return restart_; }

  void Transfer(Archive& archive);

 private:
  enum class Period : uint8_t { kHour, kDay, kWeek, kMonth };

  static int64_t Later(int64_t time_ns, Period period, const TimeZone& zone);
  double GraceNs(const History& history) const;
  void Learn(const History& history);
  void AdvancePast(int64_t time_ns, const History& history);

  std::vector<int64_t> resets_ns_;  // The latest few.
  std::optional<Period> period_;
  int64_t next_ns_ = 0;
  double restart_ = 0;
  std::optional<int64_t> latest_ns_;  // Of the latest reading,
  double latest_ = 0;                 // and its value.
};

}  // namespace takens
