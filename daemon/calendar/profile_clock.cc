#include "calendar/profile_clock.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "archive/archive.h"
#include "series/times.h"
#include "text/duration.h"

namespace takens {
namespace {

// All tuned.
constexpr double kErrorWhenMoved = 0.7;  // A day has moved if an hour's shift leaves this share of its error,
constexpr double kErrorOfSwing = 0.4;    // and this share of the error of a flat profile.
constexpr int kDaysToMove = 3;           // Unless the zone's clocks have just changed, when one is enough.
constexpr int32_t kDaysAfterChange = 4;
constexpr int64_t kMostAheadNs = 12 * kHourNs;

// The error in a day's changes over each hour, which its level does not affect.
double ErrorAtShift(std::span<const float> means, std::span<const float> expected, int hour, int shift,
                    double gain) {
  const int bins = static_cast<int>(means.size());
  const auto error = [&](int bin) { return means[bin] - gain * expected[(bin - shift + bins) % bins]; };
  double sum = 0;
  for (int bin = hour; bin < bins; ++bin) {
    if (const double change = error(bin) - error(bin - hour); !std::isnan(change)) sum += change * change;
  }
  return std::sqrt(sum);
}

// Clocks change in March and April, and from September to November.
bool IsSeasonOfChanges(int32_t date) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  const month of = year_month_day(sys_days(days(date))).month();
  return of == March || of == April || (of >= September && of <= November);
}

}  // namespace

void ProfileClock::Start(const TimeZone& zone, int64_t time_ns) {
  *this = {};
  zone_ = zone;
  zone_offset_ = zone.OffsetAt(from_ns_ = time_ns);
}

void ProfileClock::Advance(int64_t time_ns) {
  if (time_ns >= from_ns_ && time_ns < zone_offset_.until_ns) return;
  const TimeZone::Offset next = zone_.OffsetAt(from_ns_ = time_ns);
  if (const int64_t change_ns = next.east_ns - zone_offset_.east_ns; change_ns != 0) {
    if (follows_sun_) ahead_ns_ = std::clamp(ahead_ns_ - change_ns, -kMostAheadNs, kMostAheadNs);
    change_date_ = static_cast<int32_t>(FloorDivided(time_ns, kDayNs));
  }
  zone_offset_ = next;
}

TimeZone::Offset ProfileClock::OffsetAt(int64_t time_ns) const {
  TimeZone::Offset offset = follows_sun_                      ? TimeZone::Offset{zone_offset_.east_ns}
                            : time_ns < zone_offset_.until_ns ? zone_offset_
                                                              : zone_.OffsetAt(time_ns);
  offset.east_ns += ahead_ns_;
  return offset;
}

void ProfileClock::Compare(int32_t date, std::span<const float> means, std::span<const float> expected) {
  if (means.size() % kHoursOfDay != 0 || !IsSeasonOfChanges(date)) return;
  const int hour = static_cast<int>(means.size()) / kHoursOfDay;
  const auto error = [&](int hours, double gain = 1) {
    return ErrorAtShift(means, expected, hour, hours * hour, gain);
  };
  const int way = error(1) < error(-1) ? 1 : -1;
  if (error(0) < kErrorWhenMoved * error(way)) moved_days_ = 0;
  if (!(error(way) < kErrorWhenMoved * error(0) && error(way) < kErrorOfSwing * error(0, /*gain=*/0))) return;

  moved_days_ = moved_days_ * way > 0 ? moved_days_ + way : way;
  const bool after_change = change_date_ && int64_t{date} - *change_date_ <= kDaysAfterChange;
  if (!after_change && std::abs(moved_days_) < kDaysToMove) return;
  ahead_ns_ = std::clamp(ahead_ns_ - way * kHourNs, -kMostAheadNs, kMostAheadNs);
  moved_days_ = 0;
  change_date_.reset();
  if (after_change) {
    follows_sun_ = !follows_sun_;
    shown_ = true;
  } else {
    seems_in_another_zone_ = true;
  }
}

void ProfileClock::Transfer(Archive& archive) {
  archive(1, zone_)(2, zone_offset_.east_ns)(3, zone_offset_.until_ns)(4, from_ns_)(5, ahead_ns_)(
      6, change_date_)(7, moved_days_)(8, follows_sun_)(9, shown_)(10, seems_in_another_zone_);
  const auto within = [](int64_t number, int64_t most) { return number >= -most && number <= most; };
  archive.Require(within(zone_offset_.east_ns, kDayNs) && within(ahead_ns_, kMostAheadNs) &&
                      within(moved_days_, kDaysToMove),
                  "the calendar's clock is out of range");
}

}  // namespace takens
