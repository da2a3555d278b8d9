#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stream/pipeline.h"
#include "text/duration.h"

// What follows when the grid, the sensor's clock or the settings change.

namespace takens {

void Pipeline::Regrid(const Regridding& regridding) {
  const GridPlan& plan = grid_.clock()->plan();
  const SeriesShape shape(settings_, plan.step_ns);
  const bool same_step = regridding.old_step_ns == regridding.new_step_ns;
  if (regridding.old_step_ns == 0 || same_step) {
    series_.Reshape(shape);
  } else {
    series_.ApplyLate();
    SeriesShape interim = shape;
    interim.counter = interim.options.additive = series_.counter();
    // More slots than the origin would make it leap, which only a change of settings may.
    const size_t most = regridding.by_sensor ? std::min<uint64_t>(shape.capacity, origin()) : shape.capacity;
    series_.Restart(interim,
                    Resample(series_.history(), regridding, settings_.aggregate, series_.counter(), most));
    if (observer_ != nullptr) observer_->OnRegrid();
  }
  NoticeNewForecaster();
  if (!regridding.by_sensor) return;
  ++counters_.rate_changes;
  const std::string rate = FormatRoughDuration(Rounded(*grid_.interval_ns()));
  Notify(
      EventKind::kRateChange,
      same_step
          ? fmt::format("samples now come about every {}; the step stays {}", rate,
                        FormatDuration(plan.step_ns))
          : fmt::format("samples now come about every {}; the history was resampled from a step of {} to {}",
                        rate, FormatDuration(Rounded(regridding.old_step_ns)), FormatDuration(plan.step_ns)));
}

void Pipeline::NoteClockJump(double by_ns) {
  ++counters_.clock_jumps;
  Notify(EventKind::kClockJump,
         fmt::format("the sensor's clock jumped {} by {}; the stream goes on from its new time",
                     by_ns > 0 ? "ahead" : "back", FormatRoughDuration(Rounded(std::abs(by_ns)))));
  // That much time may really have passed.
  if (by_ns <= 0) return;
  series_.AppendBreak();
  FinishStep();
}

void Pipeline::Notify(EventKind kind, std::string detail) {
  notice_ = fmt::format("at step {}, {}", origin(), detail);
  call_.events->push_back({.kind = kind, .detail = std::move(detail)});
  Announce();
}

void Pipeline::Configure(const StreamSettings& settings, std::vector<Event>& events) {
  Begin(events);
  settings_ = settings;
  grid_.Configure(GridRules(settings_), *this);
  series_.Reshape(SeriesShape(settings_, grid_.planned_step_ns()));
  NoticeNewForecaster();
  monitor_.SetLimits(settings_, events);
  UpdateReadiness();
  AssessAlarms(0);
  End();
}

void Pipeline::EndEvents(std::vector<Event>& events) {
  Begin(events);
  Announce();
  monitor_.EndAll(events);
  Announce();
  call_ = {};
}

}  // namespace takens
