#include "stream/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "text/duration.h"

namespace takens {
namespace {

// Steps between assessments of the alarms. A long horizon makes each costly, and each step less telling.
uint64_t AlarmStride(uint64_t horizon) {
  constexpr uint64_t kAssessmentsPerHorizon = 64;
  return horizon <= 2 * kAssessmentsPerHorizon ? 1 : horizon / kAssessmentsPerHorizon;
}

// The same within a batch, where they thin out geometrically before its end.
uint64_t BatchAlarmStride(uint64_t horizon, uint64_t ahead) {
  constexpr uint64_t kAssessmentsPerHorizon = 4;
  constexpr uint64_t kLeastStride = 8;
  return std::max({horizon / kAssessmentsPerHorizon, kLeastStride, ahead / 2});
}

}  // namespace

void Pipeline::Add(const Samples& samples) {
  const std::optional<int64_t> arrival_ns = lockstep() ? std::nullopt : samples.arrival_ns;
  parts_.grid.SetArrival(arrival_ns);
  for (size_t i = 0; i < samples.values.size() && !cancelled_; ++i) {
    ++parts_.input->samples;
    samples_left_ = samples.values.size() - i - 1 + samples.followers;
    double value = parts_.Usable(samples.values[i]);
    ++parts_.counters.samples;
    parts_.counters.missing_values += std::isnan(value) ? 1 : 0;
    if (parts_.ScreensSamples() && parts_.sample_screen.IsFault(value)) {
      ++parts_.counters.glitches;
      parts_.monitor.NoteFault(std::exchange(value, NAN));
    }
    if (i < samples.times_ns.size()) {
      parts_.grid.Add({value, samples.times_ns[i]}, *this);
    } else {
      parts_.grid.AddUntimed(value, *this);
    }
  }
  if (samples.partial) return;
  if (arrival_ns && parts_.grid.accepted() != parts_.input->first_accepted) {
    parts_.monitor.stale_watch().NoteArrival(*arrival_ns);
  }
  EndCall();
}

void Pipeline::Finish() {
  parts_.grid.Finish(*this);
  EndCall();
}

void Pipeline::Tick(int64_t now_ns) {
  if (parts_.grid.state() == TimeGrid::State::kOpeningOnGrid) parts_.grid.Settle(*this);
  parts_.grid.Tick(now_ns, *this);
  if (const auto deadline_ns = SilenceDeadline(parts_); deadline_ns && now_ns >= *deadline_ns) {
    parts_.monitor.stale_watch().set_silent(true);
  }
  EndCall();
}

void Pipeline::Configure(const StreamSettings& settings) {
  parts_.settings = settings;
  parts_.grid.Configure(GridRules(settings), *this);
  parts_.FollowSettings();
  parts_.monitor.SetLimits(settings, events_);
  parts_.AssessAlarms(0);
  EndCall();
}

void Pipeline::EndEvents() {
  Announce();
  parts_.monitor.EndAll(events_);
  Announce();
}

void Pipeline::Close(double value) {
  parts_.live = true;
  parts_.FollowClock(/*ahead=*/1);
  std::isnan(value) ? AppendEmpty(1) : AppendReading(value);
}

void Pipeline::Pass(uint64_t count, double held) {
  parts_.FollowClock();
  // Held slots that would only roll out of the history again are not worth making.
  const uint64_t made = std::isnan(held) ? 0 : std::min<uint64_t>(count, parts_.series.history().capacity());
  for (uint64_t left = count - made; left > 0;) {
    uint64_t part = left;
    if (const uint64_t until_stale = parts_.monitor.stale_watch().empty_slots_left())
      part = std::min(part, until_stale);
    if (parts_.observer != nullptr) part = std::min(part, parts_.observer->next_origin() - parts_.origin());
    assert(part > 0);
    AppendEmpty(part);
    left -= part;
  }
  parts_.live = parts_.live || made > 0;
  for (uint64_t i = 0; i < made && !cancelled_; ++i) AppendReading(held);
}

void Pipeline::AppendReading(double value) {
  if (parts_.input) parts_.monitor.stale_watch().set_silent(false);
  const uint64_t ahead = SlotsAhead();
  parts_.forecaster.ExpectSlots(ahead);
  const Observation observation = parts_.series.Append(value, parts_.counters);
  const StreamCounters& counters = parts_.counters;
  const auto [anomalies, changes] = std::pair(counters.anomalies, counters.changes);
  parts_.monitor.Note(observation, parts_.series, parts_.settings.hold, parts_.counters, events_);
  if (counters.anomalies != anomalies && !observation.held_back()) parts_.forecaster.NoteAnomaly();
  if (counters.changes != changes) parts_.forecaster.NoteChange();
  if (lockstep()) Train();
  // Outside lockstep only the batch's last forecast is published, and EndCall assesses that.
  parts_.AssessAlarms(lockstep() ? AlarmStride(parts_.horizon()) : BatchAlarmStride(parts_.horizon(), ahead));
  if (parts_.observer != nullptr) {
    parts_.observer->OnReading(parts_.origin(), parts_.TimeOf(0), value, observation.held_back());
  }
  EndStep();
}

void Pipeline::AppendEmpty(uint64_t count) {
  parts_.counters.empty_slots += count;
  parts_.series.AppendEmpty(count);
  if (parts_.series.readings() > 0) parts_.monitor.stale_watch().NoteEmpty(count);
  EndStep();
}

LateFit Pipeline::PlaceLate(uint64_t back, double value, bool may_fill) {
  const LateFit fit = parts_.series.PlaceLate(back, value, may_fill);
  if (fit == LateFit::kPlaced && parts_.observer != nullptr) {
    parts_.observer->OnReading(parts_.origin() - back, parts_.TimeOf(-static_cast<int64_t>(back)), value,
                               /*suspect=*/false);
  }
  return fit;
}

void Pipeline::Regrid(const Regridding& regridding) {
  parts_.FollowClock();
  SlotSeries& series = parts_.series;
  const bool same_step = regridding.old_step_ns == regridding.new_step_ns;
  if (regridding.old_step_ns != 0 && !same_step) {
    series.ApplyLate();
    // More slots than the origin would make it leap, which only a change of settings may.
    const size_t capacity = parts_.WantedCapacity();
    const size_t most = regridding.by_sensor ? std::min<uint64_t>(capacity, parts_.origin()) : capacity;
    series.Restart(Resample(series.history(), regridding, parts_.settings.aggregate, series.counter(), most),
                   capacity);
    if (parts_.observer != nullptr) parts_.observer->OnRegrid();
  }
  parts_.FollowSettings();
  if (!regridding.by_sensor) return;

  ++parts_.counters.rate_changes;
  const std::string rate = FormatRoughDuration(Rounded(*parts_.grid.interval_ns()));
  const std::string step = FormatDuration(*parts_.grid.planned_step_ns());
  Notify(EventKind::kRateChange,
         same_step ? fmt::format("samples now come about every {}; the step stays {}", rate, step)
                   : fmt::format(
                         "samples now come about every {}; the history was resampled from a step of {} to {}",
                         rate, FormatDuration(Rounded(regridding.old_step_ns)), step));
}

void Pipeline::NoteClockJump(double by_ns) {
  parts_.FollowClock();
  ++parts_.counters.clock_jumps;
  Notify(EventKind::kClockJump,
         fmt::format("the sensor's clock jumped {} by {}; the stream goes on from its new time",
                     by_ns > 0 ? "ahead" : "back", FormatRoughDuration(Rounded(std::abs(by_ns)))));
  if (by_ns <= 0) return;
  // That much time may really have passed.
  parts_.FollowClock(/*ahead=*/1);
  parts_.series.AppendBreak();
  EndStep();
}

void Pipeline::Train() {
  for (const JobCost cost : {JobCost::kCheap, JobCost::kCostly}) {
    if (cancelled_ || !parts_.forecaster.JobDue(cost)) continue;
    const std::function<bool()> proceed = [this] {
      cancelled_ = cancelled_ || (proceed_ != nullptr && !(*proceed_)());
      return !cancelled_;
    };
    const std::unique_ptr<TrainingJob> job = parts_.forecaster.TakeJob(cost);
    job->Run(proceed);
    if (!cancelled_) parts_.forecaster.Adopt(*job);
  }
  parts_.warmed_up = parts_.warmed_up || parts_.ready();
}

// An input is taken to go on making slots at the rate that it has so far.
uint64_t Pipeline::SlotsAhead() const {
  if (lockstep() || samples_left_ == 0) return 0;
  const uint64_t made = parts_.origin() - parts_.input->first_origin;
  return made + 1 >= parts_.input->samples ? samples_left_ : made * samples_left_ / parts_.input->samples;
}

void Pipeline::Notify(EventKind kind, std::string detail) {
  parts_.notice = fmt::format("at step {}, {}", parts_.origin(), detail);
  events_.push_back({.kind = kind, .detail = std::move(detail)});
  Announce();
}

void Pipeline::Announce() {
  parts_.monitor.Announce(parts_.series, events_);
  for (; stamped_ < events_.size(); ++stamped_) {
    Event& event = events_[stamped_];
    event.origin = parts_.origin();
    event.time_ns = parts_.TimeOf(0);
    if (event.alarm) parts_.AddTimes(*event.alarm);
  }
}

void Pipeline::EndStep() {
  Announce();
  if (parts_.observer != nullptr && parts_.observer->next_origin() == parts_.origin())
    parts_.observer->OnOrigin();
}

void Pipeline::EndCall() {
  parts_.FollowClock();
  parts_.warmed_up = parts_.warmed_up || parts_.ready();
  if (!lockstep()) parts_.AssessAlarms(AlarmStride(parts_.horizon()));
  Announce();
}

std::optional<int64_t> SilenceDeadline(const StreamParts& parts) {
  if (parts.series.readings() == 0) return std::nullopt;
  std::optional<double> interval_ns = parts.grid.interval_ns();
  if (!interval_ns && parts.settings.step_ns) interval_ns = static_cast<double>(*parts.settings.step_ns);
  return parts.monitor.stale_watch().silence_deadline_ns(parts.settings.stale_after_ns, interval_ns,
                                                         parts.settings.hold);
}

}  // namespace takens
