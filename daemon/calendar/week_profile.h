#pragma once

#include <array>
#include <span>
#include <vector>

#include "calendar/day_record.h"
#include "series/civil_calendar.h"

namespace takens {

// The typical course of each kind of day: Monday to Sunday, and a holiday.
//
// It is estimated at three levels: all days, working days or days off, and each kind. At each, a bin takes a
// robust mean that favours recent days. The result is shrunk towards the level above, by James and Stein's
// factor 1 - noise / (days * difference^2), so a signal that knows no week gets one profile from all its
// days. That takes weeks to follow a new timetable, so a change that the latest days agree on is added.
class WeekProfile {
 public:
  // One kind of day, by bin.
  struct Course {
    std::span<const float> means;     // Less the record's pivot.
    std::span<const float> scales;    // How far days stray from that, where the average bin is 1.
    std::span<const uint8_t> silent;  // Most such days have no reading then.
    bool informed = false;            // There has been a working day, if it is one, or else a day off.
    bool holiday = false;
  };

  WeekProfile() = default;
  // The record must hold a reading.
  WeekProfile(const DayRecord& record, const CivilCalendar& civil);

  bool empty() const { return means_.empty(); }
  bool Suits(int bins) const;
  Course On(int32_t date, const CivilCalendar& civil) const;
  // Of all the record's means.
  float lowest() const { return lowest_; }
  float highest() const { return highest_; }
  bool has_silence() const;
  // Whether it has neither a weekend nor a sudden switch, one of which nearly all timetables do.
  bool seems_natural() const { return seems_natural_; }

  void Transfer(Archive& archive);

 private:
  std::vector<float> means_;     // By kind of day, and then by bin.
  std::vector<float> scales_;    // For working days, and then for days off.
  std::vector<uint8_t> silent_;  // Likewise.
  std::array<uint8_t, 2> informed_ = {};
  float lowest_ = 0;
  float highest_ = 0;
  bool seems_natural_ = false;
};

}  // namespace takens
