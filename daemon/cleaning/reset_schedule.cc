#include "cleaning/reset_schedule.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr size_t kResetsToLearn = 3;       // Two are enough if both came at midnight, which is no accident.
constexpr double kLeastStepsOfPeriod = 4;  // Any resets would fit a shorter one.
constexpr double kSlackSteps = 0.3;        // A slot's time may be this early through jitter.
constexpr double kUnsureSteps = 1.5;   // A poll at the moment of a reset may see it, or leave it to the next.
constexpr double kRestartsOfIdle = 2;  // A counter below so many restarts has nothing to reset.

// Whatever has happened by this time shows in the slot.
int64_t EndOf(const History& history, uint64_t slot) {
  return Shifted(history.time_base->TimeOf(slot),
                 kSlackSteps * std::min<double>(history.time_base->step_ns, kHourNs));
}

int64_t MidnightBefore(int64_t time_ns, const TimeZone& zone) {
  const CalendarStep days{zone};
  const int64_t nearest_ns = days.After(time_ns, 0);
  return nearest_ns <= time_ns ? nearest_ns : days.After(time_ns, -1);
}

}  // namespace

int64_t ResetSchedule::Later(int64_t time_ns, Period period, const TimeZone& zone) {
  if (period == Period::kHour) return Shifted(time_ns, kHourNs);
  const LocalTime local(zone, time_ns);
  CalendarStep step{
      .zone = zone, .time_of_day_ns = local.time_of_day_ns, .count = period == Period::kWeek ? 7 : 1};
  if (period == Period::kMonth)
    step.day_of_month = local.ends_month ? CalendarStep::kLastDay : local.day_of_month;
  return step.After(time_ns, 1);
}

// A device may keep a daylight saving that the zone does not.
double ResetSchedule::GraceNs(const History& history) const {
  return kUnsureSteps * history.time_base->step_ns + (period_ == Period::kHour ? 0 : kHourNs);
}

void ResetSchedule::NoteReset(const History& history, double reading) {
  if (!history.time_base || !latest_ns_) return NoteReading(history, reading);
  const int64_t now_ns = EndOf(history, history.end());
  // It happened between two readings, and most likely when it was due, or else at midnight.
  const auto is_between = [&](int64_t time_ns) { return time_ns > *latest_ns_ && time_ns <= now_ns; };
  int64_t reset_ns = period_ && is_between(next_ns_) ? next_ns_ : MidnightBefore(now_ns, history.civil.zone);
  if (!is_between(reset_ns)) reset_ns = history.time_base->TimeOf(history.end());
  if (resets_ns_.size() == kResetsToLearn) resets_ns_.erase(resets_ns_.begin());
  resets_ns_.push_back(reset_ns);

  // A reset out of turn, as at a reboot, leaves the schedule alone.
  const bool due = period_ && std::abs(Between(next_ns_, reset_ns)) <= GraceNs(history);
  if (due || !period_) restarts_ = {restarts_[1], {reading, Between(reset_ns, now_ns)}};
  if (due) next_ns_ = Later(reset_ns, *period_, history.civil.zone);
  if (!due) Learn(history);
  if (period_) AdvancePast(now_ns, history);
  latest_ns_ = now_ns;
  latest_ = reading;
}

void ResetSchedule::Learn(const History& history) {
  const TimeZone& zone = history.civil.zone;
  const double step_ns = history.time_base->step_ns;
  const auto at_midnight = [&](int64_t time_ns) { return MidnightBefore(time_ns, zone) == time_ns; };
  for (const Period period : {Period::kHour, Period::kDay, Period::kWeek, Period::kMonth}) {
    const int64_t next_ns = Later(resets_ns_.back(), period, zone);
    if (Between(resets_ns_.back(), next_ns) < kLeastStepsOfPeriod * step_ns) continue;
    const auto fits = [&](size_t back) {
      return back < resets_ns_.size() &&
             std::abs(Between(Later(resets_ns_.rbegin()[back], period, zone),
                              resets_ns_.rbegin()[back - 1])) <= kUnsureSteps * step_ns;
    };
    if (!fits(1) ||
        !(fits(2) || (!period_ && at_midnight(resets_ns_.back()) && at_midnight(resets_ns_.rbegin()[1]))))
      continue;
    period_ = period;
    next_ns_ = next_ns;
    return;
  }
}

// After a very long silence the schedule must be learned again.
void ResetSchedule::AdvancePast(int64_t time_ns, const History& history) {
  constexpr int kMostPeriods = 1000;
  for (int i = 0; i < kMostPeriods && next_ns_ <= time_ns; ++i)
    next_ns_ = Later(next_ns_, *period_, history.civil.zone);
  if (next_ns_ <= time_ns) period_.reset();
}

void ResetSchedule::NoteReading(const History& history, double reading) {
  if (!history.time_base) return;
  const int64_t now_ns = EndOf(history, history.end());
  if (period_ && now_ns < latest_ns_) period_.reset();  // The clock was set back.
  if (period_ && now_ns >= next_ns_) {
    // It had nothing to lose, or a gap hid its fall. Otherwise the reset is late, and then missed.
    if (latest_ <= kRestartsOfIdle * restart() ||
        Between(latest_ns_.value_or(now_ns), now_ns) > GraceNs(history)) {
      AdvancePast(now_ns, history);
    } else if (Between(next_ns_, now_ns) > GraceNs(history)) {
      period_.reset();
    }
  }
  latest_ns_ = now_ns;
  latest_ = reading;
}

void ResetSchedule::WriteLeads(const History& history, size_t horizon, std::vector<size_t>& leads) const {
  leads.clear();
  if (!period_ || !history.time_base || next_ns_ > EndOf(history, history.end() + horizon - 1)) return;
  int64_t next_ns = next_ns_;
  for (size_t lead = 0; lead < horizon; ++lead) {
    const int64_t end_ns = EndOf(history, history.end() + lead);
    if (next_ns > end_ns) continue;
    leads.push_back(lead);
    if (Between(next_ns, end_ns) + history.time_base->step_ns / 2.0 >= Usual().delay_ns)
      next_ns = Later(next_ns, *period_, history.civil.zone);
  }
}

void ResetSchedule::Restart::Transfer(Archive& archive) {
  archive(1, reading)(2, delay_ns);
  archive.Require(std::abs(reading) <= kLargestValue, "a counter's restart is out of range");
}

void ResetSchedule::Transfer(Archive& archive) {
  archive(1, resets_ns_)(2, period_)(3, next_ns_)(4, restarts_)(5, latest_ns_)(6, latest_);
  archive.Require(resets_ns_.size() <= kResetsToLearn && period_ <= Period::kMonth,
                  "a counter's schedule is out of range");
}

}  // namespace takens
