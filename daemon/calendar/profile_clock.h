#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "text/time_zone.h"

namespace takens {

class Archive;

// The clock that a signal's day keeps. That is its zone's, except that the sun ignores daylight saving, and
// that the zone may be the wrong one. So days that fit the profile far better an hour earlier or later move
// the clock.
class ProfileClock {
 public:
  const TimeZone& zone() const { return zone_; }
  // Forgets all.
  void Start(const TimeZone& zone, int64_t time_ns);

  // Call it with each time, in order.
  void Advance(int64_t time_ns);
  // For the latest time, or one to come.
  TimeZone::Offset OffsetAt(int64_t time_ns) const;

  // At the end of each day, with its means and those that were expected.
  void Compare(int32_t date, std::span<const float> means, std::span<const float> expected);
  // Holds until a change of the zone's clocks has shown the truth.
  void Presume(bool follows_sun) { follows_sun_ = shown_ ? follows_sun_ : follows_sun; }
  // The day has moved by an hour in spring or autumn, and the zone's clocks did not.
  bool seems_in_another_zone() const { return seems_in_another_zone_; }

  void Transfer(Archive& archive);

 private:
  TimeZone zone_;
  TimeZone::Offset zone_offset_;
  int64_t from_ns_ = 0;                 // That offset is known to hold from here.
  int64_t ahead_ns_ = 0;                // Of the zone's clock.
  std::optional<int32_t> change_date_;  // Of the zone's latest change.
  int moved_days_ = 0;                  // In a row. Negative if they came early.
  bool follows_sun_ = false;
  bool shown_ = false;
  bool seems_in_another_zone_ = false;
};

}  // namespace takens
