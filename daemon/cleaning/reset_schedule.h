#pragma once

#include <array>
#include <cmath>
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
  // The leads, from 0 and below `horizon`, from each reset to the first reading after it.
  void WriteLeads(const History& history, size_t horizon, std::vector<size_t>& leads) const;
  // What that reading usually is.
  double restart() const { return Usual().reading; }

  void Transfer(Archive& archive);

 private:
  enum class Period : uint8_t { kHour, kDay, kWeek, kMonth };

  // The first reading after a reset. A sensor that is silent at night sends it hours later.
  struct Restart {
    double reading = 0;
    double delay_ns = HUGE_VAL;

    void Transfer(Archive& archive);
  };

  // An outage delays one too, so it is the sooner of the two.
  const Restart& Usual() const { return restarts_[restarts_[0].delay_ns < restarts_[1].delay_ns ? 0 : 1]; }
  static int64_t Later(int64_t time_ns, Period period, const TimeZone& zone);
  double GraceNs(const History& history) const;
  void Learn(const History& history);
  void AdvancePast(int64_t time_ns, const History& history);

  std::vector<int64_t> resets_ns_;  // The latest few.
  std::optional<Period> period_;
  int64_t next_ns_ = 0;
  std::array<Restart, 2> restarts_;   // The latest last.
  std::optional<int64_t> latest_ns_;  // Of the latest reading,
  double latest_ = 0;                 // and its value.
};

}  // namespace takens
