#include "stream/stream_parts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "calendar/calendar.h"

namespace takens {
namespace {

constexpr uint64_t kFewestReadingsWhenReady = 64;

int64_t StepsOr(const Extent& extent, std::optional<int64_t> step_ns, int64_t fallback) {
  return extent.is_duration() && !step_ns ? fallback : extent.StepsOf(step_ns.value_or(1));
}

}  // namespace

StreamParts::StreamParts(StreamSettings given, Training training, Catalogue catalogue)
    : settings(std::move(given)),
      training(training),
      catalogue(catalogue),
      grid(settings),
      series(WantedCapacity(), settings.counter, *this),
      forecaster(WantedOptions(), series.history()) {
  series.SetCivilCalendar(settings.civil);
  series.SetWrap(settings.wrap);
  std::vector<Event> none;
  monitor.SetLimits(settings, none);
}

void StreamParts::OnRestart() {
  forecaster = Forecaster(WantedOptions(), series.history());
  monitor.ForgetErrors();
}

ForecastOptions StreamParts::WantedOptions() const {
  const int64_t steps = StepsOr(settings.horizon, grid.planned_step_ns(), kDefaultHorizonSteps);
  return {static_cast<int>(std::min(steps, kMaxHorizonSteps)),
          settings.levels,
          settings.learning,
          settings.counter,
          catalogue,
          grid.clock() ? Calendar::BinsPerDay(grid.clock()->plan().step_ns) : 0};
}

size_t StreamParts::WantedCapacity() const {
  return std::clamp(StepsOr(settings.history, grid.planned_step_ns(), kDefaultHistorySteps),
                    kMinHistoryHorizons * WantedOptions().horizon, kMaxHistorySteps);
}

void StreamParts::FollowSettings() {
  if (settings.civil != series.history().civil) {
    series.SetCivilCalendar(settings.civil);
    forecaster.OnCivilCalendar();
  }
  if (settings.wrap && settings.counter != series.counter())
    series.Reshape(WantedCapacity(), settings.counter);
  if (settings.wrap != series.wrap()) series.Rewrap(settings.wrap);
  if (WantedOptions() != forecaster.options() || settings.counter != series.counter()) {
    series.Reshape(WantedCapacity(), settings.counter);
  } else if (WantedCapacity() != series.history().capacity()) {
    series.SetCapacity(WantedCapacity());
  }
}

void StreamParts::FollowClock(uint64_t ahead) {
  if (grid.clock()) series.SetTimeBase(grid.clock()->TimeBaseAt(origin() - 1 + ahead));
}

void StreamParts::AssessAlarms(uint64_t stride) {
  if (monitor.has_limits()) monitor.Assess(series, forecaster, ready(), settings.alarm_probability, stride);
}

uint64_t StreamParts::ReadingsNeeded() const {
  return std::max<uint64_t>(kFewestReadingsWhenReady, horizon() + kFewestReadingsWhenReady / 2);
}

std::optional<int64_t> StreamParts::TimeOf(int64_t step) const {
  const std::optional<TimeBase>& time_base = series.history().time_base;
  return time_base ? std::optional(time_base->TimeOf(origin() - 1 + step)) : std::nullopt;
}

void StreamParts::AddTimes(Alarm& alarm) const {
  if (!alarm.crossing) return;
  for (Crossing::Moment* moment :
       {&alarm.crossing->likely, &alarm.crossing->earliest, &alarm.crossing->latest}) {
    moment->time_ns = TimeOf(moment->step);
  }
}

double StreamParts::UsualSilenceNs() const {
  const Calendar* calendar = forecaster.calendar();
  return calendar != nullptr && calendar->ready() ? calendar->UsualSilenceNs(series.history().table()) : 0;
}

std::optional<int64_t> StreamParts::SilenceDeadline() const {
  if (series.readings() == 0) return std::nullopt;
  std::optional<double> interval_ns = grid.interval_ns();
  if (!interval_ns && settings.step_ns) interval_ns = static_cast<double>(*settings.step_ns);
  const std::optional<int64_t> deadline_ns =
      monitor.stale_watch().silence_deadline_ns(settings.stale_after_ns, interval_ns, settings.hold);
  return deadline_ns && !settings.stale_after_ns ? Shifted(*deadline_ns, UsualSilenceNs()) : deadline_ns;
}

double StreamParts::Usable(double value) const {
  // Wrapping would turn such a code into a plausible reading.
  if (settings.wrap && std::abs(value) > *settings.wrap && IsSentinel(value)) return NAN;
  // A code that has been through a 32-bit float is still that code.
  const auto is_code = [&](double code) { return value == code || value == static_cast<float>(code); };
  return std::abs(value) <= kLargestValue && std::ranges::none_of(settings.missing_values, is_code) ? value
                                                                                                    : NAN;
}

bool StreamParts::ScreensSamples() const {
  return grid.slotter().gathers() && !settings.counter && !settings.hold && !settings.wrap;
}

std::optional<DamagedState> StreamParts::LoadModels(std::string_view bytes) try {
  Archive::Load(bytes, forecaster);
  return std::nullopt;
} catch (const DamagedState& damage) {
  forecaster = Forecaster(WantedOptions(), series.history());
  return damage;
}

std::string StreamParts::SaveForRollback() const {
  auto& self = const_cast<StreamParts&>(*this);
  return Archive::Save([&](Archive& archive) { archive(1, self.series)(2, self.forecaster)(3, self.live); });
}

StreamParts::Saved StreamParts::Unpack(const Savepoint& savepoint) {
  Saved saved{SlotSeries(1, savepoint.settings.counter, *this)};
  Archive::Load(savepoint.stream,
                [&](Archive& archive) { archive(1, saved.series)(2, saved.models)(3, saved.live); });
  return saved;
}

void StreamParts::Restore(const Savepoint& savepoint) {
  const StreamSettings present = std::exchange(settings, savepoint.settings);
  Saved saved = Unpack(savepoint);
  series = std::move(saved.series);
  series.SetCivilCalendar(settings.civil);
  series.SetWrap(settings.wrap);
  live = saved.live;
  FollowClock();
  forecaster = Forecaster(WantedOptions(), series.history());
  LoadModels(saved.models);
  settings = present;
  monitor.ForgetErrors();
}

void StreamParts::Transfer(Archive& archive) {
  archive(1, grid)(2, sample_screen)(3, series)(4, monitor)(5, notice)(6, live)(7, warmed_up)(8, counters);
  if (!archive.loading()) return;
  // Damage must show now, since a rollback cannot fail.
  for (const Savepoint& savepoint : grid.undo_log().savepoints()) Unpack(savepoint);
  FollowClock();
  forecaster = Forecaster(WantedOptions(), series.history());
}

}  // namespace takens
