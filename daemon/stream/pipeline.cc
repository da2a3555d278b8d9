#include "stream/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "stream/notices.h"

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
  if (!parts_.input) parts_.input = {parts_.origin(), parts_.grid.accepted()};
  parts_.grid.SetArrival(arrival_ns);
  for (size_t i = 0; i < samples.values.size() && !cancelled_; ++i) {
    ++parts_.input->samples;
    samples_left_ = samples.values.size() - i - 1 + samples.followers;
    const double value = parts_.Usable(samples.values[i]);
    parts_.series.NoteRange(value);
    ++parts_.counters.samples;
    parts_.counters.missing_values += std::isnan(value) ? 1 : 0;
    if (i < samples.times_ns.size()) {
      parts_.grid.Add({value, samples.times_ns[i]}, *this);
    } else {
      parts_.grid.AddUntimed(value, *this);
    }
    EndSample();
  }
  if (samples.partial) return;
  if (arrival_ns && parts_.grid.accepted() != parts_.input->first_accepted) {
    parts_.monitor.stale_watch().NoteArrival(*arrival_ns);
  }
  EndCall();
}

void Pipeline::Finish() {
  parts_.grid.Finish(*this);
  EndSample();
  EndCall();
}

void Pipeline::Tick(int64_t now_ns) {
  parts_.grid.Tick(now_ns, *this);
  EndSample();
  if (const auto deadline_ns = parts_.SilenceDeadline(); deadline_ns && now_ns >= *deadline_ns) {
    parts_.monitor.stale_watch().set_silent(true);
  }
  EndCall();
}

void Pipeline::Configure(const StreamSettings& settings) {
  if (GridRules(parts_.settings) != GridRules(settings)) parts_.monitor.ForgetOvershoots();
  parts_.settings = settings;
  parts_.grid.slotter().Configure(GridRules(settings), *this);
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

double Pipeline::Screen(double value, Recency recency) {
  JudgeHeard();
  if (recency == Recency::kRepeated) {
    parts_.monitor.NoteRepeat(value);
    return value;
  }
  parts_.live = parts_.live || parts_.grid.clock();
  heard_ = value;
  heard_verdict_.reset();
  heard_behind_ = recency == Recency::kBehind;
  if (!parts_.ScreensSamples()) return value;
  heard_verdict_ = parts_.sample_screen.JudgeNext(value);
  if (heard_verdict_ != GlitchScreen::Verdict::kCode) return value;
  ++parts_.counters.glitches;
  return NAN;
}

// For a reading that has not become a slot by itself.
void Pipeline::JudgeHeard() {
  if (!heard_) return;
  const double value = *std::exchange(heard_, std::nullopt);
  if (heard_verdict_ == GlitchScreen::Verdict::kOrdinary && !parts_.monitor.has_limits()) return;
  Observation reading = std::isnan(value) ? Observation{.reading = value} : parts_.series.Peek(value);
  reading.verdict = heard_verdict_.value_or(reading.verdict);
  // An old reading inside the limits says nothing of the present.
  if (heard_behind_ && !reading.held_back() && !parts_.monitor.IsPastLimit(value)) return;
  JudgeReading(reading);
  if (crossed_) parts_.AssessAlarms(UINT64_MAX);
  // Its slot is still to come, and may begin long before it.
  const TimeGrid& grid = parts_.grid;
  Announce(!grid.opening().empty()    ? std::optional(grid.opening().back().time_ns)
           : grid.slotter().gathers() ? std::optional(grid.slotter().newest().time_ns)
                                      : std::nullopt);
}

void Pipeline::JudgeReading(const Observation& reading) {
  crossed_ = parts_.monitor.NoteReading(
      reading, parts_.series,
      parts_.grid.slotter().gathers() && !parts_.series.counter() && !parts_.series.wrap(), parts_.counters,
      events_);
}

void Pipeline::EndSample() {
  JudgeHeard();
  FollowDropping();
}

void Pipeline::FollowDropping() {
  StaleWatch& watch = parts_.monitor.stale_watch();
  if (parts_.grid.dropping() == watch.dropping()) return;
  watch.set_dropping(!watch.dropping());
  parts_.AssessAlarms(0);
  Announce();
}

void Pipeline::Close(double value) {
  parts_.live = true;
  parts_.FollowClock(/*ahead=*/1);
  if (std::isnan(value)) return AppendEmpty(1);
  const bool raw = heard_ == value && !parts_.grid.slotter().gathers();
  if (raw) heard_.reset();
  AppendReading(value, raw);
}

void Pipeline::Pass(uint64_t count, double held) {
  parts_.FollowClock();
  const uint64_t made = HeldSlotsToMake(count, held, history());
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
  for (uint64_t i = 0; i < made && !cancelled_; ++i)
    AppendReading(held, /*raw=*/!parts_.grid.doubts_newest());
}

void Pipeline::AppendReading(double value, bool raw) {
  if (parts_.input) parts_.monitor.stale_watch().set_silent(false);
  const uint64_t ahead = SlotsAhead();
  parts_.forecaster.ExpectSlots(ahead);
  const Observation observation = parts_.series.Append(value, parts_.counters);
  if (raw) JudgeReading(observation);
  const StreamCounters& counters = parts_.counters;
  const auto [anomalies, changes] = std::pair(counters.anomalies, counters.changes);
  parts_.monitor.NoteSlot(observation, parts_.series, parts_.settings.hold, parts_.counters, events_);
  if (counters.anomalies != anomalies && !observation.held_back()) parts_.forecaster.NoteAnomaly();
  if (counters.changes != changes) parts_.forecaster.NoteChange();
  if (lockstep()) Train();
  // Outside lockstep only the batch's last forecast is published, and EndCall assesses that.
  parts_.AssessAlarms(lockstep() ? AlarmStride(parts_.horizon()) : BatchAlarmStride(parts_.horizon(), ahead));
  if (parts_.observer != nullptr) {
    parts_.observer->OnReading(parts_.origin(), observation.reading, observation.held_back());
  }
  EndStep();
}

// After the latest reading.
uint64_t Pipeline::UsuallyEmptySlots() const {
  const std::optional<TimeBase>& time_base = history().time_base;
  return time_base ? static_cast<uint64_t>(parts_.UsualSilenceNs() / time_base->step_ns) : 0;
}

void Pipeline::AppendEmpty(uint64_t count) {
  parts_.counters.empty_slots += count;
  parts_.series.AppendEmpty(count);
  const uint64_t unusual = parts_.series.gap() - std::min(parts_.series.gap(), UsuallyEmptySlots());
  if (parts_.series.readings() > 0) parts_.monitor.stale_watch().NoteEmpty(std::min(count, unusual));
  EndStep();
}

LateFit Pipeline::PlaceLate(uint64_t back, double value, bool completes) {
  const LateFit fit = writer_.PlaceLate(back, value, completes);
  if (fit == LateFit::kPlaced) Show({back, value});
  return fit;
}

void Pipeline::Rewrite(std::span<const PastReading> readings) {
  writer_.Rewrite(readings);
  for (const PastReading& reading : readings) Show(reading);
}

void Pipeline::Show(PastReading reading) const {
  if (parts_.observer == nullptr || reading.back >= parts_.origin()) return;
  parts_.observer->OnReading(parts_.origin() - reading.back, parts_.series.Wrapped(reading.value),
                             /*suspect=*/false);
}

void Pipeline::Regrid(const Regridding& regridding) {
  writer_.Regrid(regridding);
  parts_.monitor.ForgetOvershoots();
  const bool same_step = regridding.old_step_ns == regridding.new_step_ns;
  if (parts_.observer != nullptr && regridding.old_step_ns != 0 && !same_step) parts_.observer->OnRegrid();
  if (regridding.by_sensor) Notify(RateChangeNotice(parts_.grid, regridding));
}

void Pipeline::NoteClockJump(double by_ns) {
  parts_.FollowClock();
  Notify(ClockJumpNotice(by_ns));
  writer_.NoteClockJump(by_ns);
  if (by_ns > 0) EndStep();
}

void Pipeline::NoteRollback(Guess::Kind kind, uint64_t restamped) {
  parts_.FollowClock();
  parts_.counters.restamped += restamped;
  if (parts_.observer != nullptr) parts_.observer->OnRollback();
  if (kind != Guess::Kind::kLeap) parts_.monitor.ForgetOvershoots();
  Notify(RollbackNotice(parts_.grid, kind, restamped));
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
  const uint64_t made = parts_.origin() - std::min(parts_.origin(), parts_.input->first_origin);
  return made + 1 >= parts_.input->samples ? samples_left_ : made * samples_left_ / parts_.input->samples;
}

void Pipeline::Notify(Event notice) {
  ++(notice.kind == EventKind::kClockJump ? parts_.counters.clock_jumps : parts_.counters.rate_changes);
  parts_.notice = fmt::format("at step {}, {}", parts_.origin(), notice.detail);
  events_.push_back(std::move(notice));
  Announce();
}

void Pipeline::Announce(std::optional<int64_t> time_ns) {
  const auto time = [&] { return time_ns ? time_ns : parts_.TimeOf(0); };
  if (const auto side = std::exchange(crossed_, std::nullopt); side && parts_.observer != nullptr)
    parts_.observer->OnCrossing(*side, parts_.origin(), time());
  parts_.monitor.Announce(parts_.series, events_);
  for (; stamped_ < events_.size(); ++stamped_) {
    Event& event = events_[stamped_];
    event.origin = parts_.origin();
    event.time_ns = time();
    if (event.alarm) parts_.AddTimes(*event.alarm);
  }
}

void Pipeline::EndStep() {
  Announce();
  // An observer must see what is published. The sample that closed this slot may be no part of it.
  if (heard_ && !parts_.settings.hold && (parts_.grid.slotter().gathers() || std::isnan(*heard_)))
    JudgeHeard();
  FollowDropping();
  if (parts_.observer != nullptr && parts_.observer->next_origin() == parts_.origin())
    parts_.observer->OnOrigin();
}

void Pipeline::EndCall() {
  parts_.FollowClock();
  parts_.warmed_up = parts_.warmed_up || parts_.ready();
  if (!lockstep()) parts_.AssessAlarms(AlarmStride(parts_.horizon()));
  Announce();
}

}  // namespace takens
