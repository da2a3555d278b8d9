#include "stream/pipeline.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace takens {

Pipeline::Pipeline(StreamSettings settings, Training training)
    : settings_(std::move(settings)),
      training_(training),
      grid_(GridRules(settings_)),
      series_(SeriesShape(settings_, settings_.step_ns)) {
  std::vector<Event> none;
  monitor_.SetLimits(settings_, none);
}

void Pipeline::Begin(std::vector<Event>& events) {
  call_ = {.events = &events, .stamped = events.size(), .first_origin = origin()};
}

bool Pipeline::End() {
  UpdateReadiness();
  if (training_ == Training::kByJobs) AssessAlarms(AlarmStride());
  Announce();
  return std::exchange(call_, {}).first_origin != origin();
}

double Pipeline::Usable(double value) const {
  const std::vector<double>& codes = settings_.missing_values;
  // A code that has been through a 32-bit float is still that code.
  const auto is_code = [&](double code) { return value == code || value == static_cast<float>(code); };
  return std::abs(value) <= kLargestValue && std::ranges::none_of(codes, is_code) ? value : NAN;
}

// Gathering would dilute a code such as -9999 until it passed for a reading.
bool Pipeline::ScreensSamples() const {
  return grid_.clock() && grid_.clock()->plan().placement == Placement::kGathered && !settings_.counter &&
         !settings_.hold;
}

bool Pipeline::Add(const Samples& samples, std::vector<Event>& events, const std::function<bool()>& proceed) {
  if (!call_.brings_samples) {
    call_ = {.brings_samples = true, .first_origin = origin(), .first_accepted = grid_.accepted()};
  }
  call_.events = &events;
  call_.stamped = events.size();
  call_.proceed = proceed ? &proceed : nullptr;
  const std::optional<int64_t> arrival_ns =
      training_ == Training::kByJobs ? samples.arrival_ns : std::nullopt;
  grid_.SetArrival(arrival_ns);
  for (size_t i = 0; i < samples.values.size() && !call_.abandoned; ++i) {
    ++call_.samples_taken;
    call_.samples_left = samples.values.size() - i - 1 + samples.followers;
    double value = Usable(samples.values[i]);
    ++counters_.samples;
    counters_.missing_values += std::isnan(value) ? 1 : 0;
    if (ScreensSamples() && sample_screen_.IsFault(value)) {
      ++counters_.glitches;
      monitor_.NoteFault(std::exchange(value, NAN));
    }
    if (i < samples.times_ns.size()) {
      grid_.Add({value, samples.times_ns[i]}, *this);
    } else {
      grid_.AddUntimed(value, *this);
    }
  }
  if (samples.partial) return false;
  if (arrival_ns && grid_.accepted() != call_.first_accepted) monitor_.stale_watch().NoteArrival(*arrival_ns);
  return End();
}

bool Pipeline::Finish(std::vector<Event>& events) {
  Begin(events);
  grid_.Finish(*this);
  return End();
}

bool Pipeline::Tick(int64_t now_ns, std::vector<Event>& events) {
  const std::optional<int64_t> due_ns = next_tick_ns();
  if (!due_ns || now_ns < *due_ns) return false;
  Begin(events);
  // Live samples that were waiting for a grid, which a backfill has now started.
  if (grid_.clock()) grid_.Settle(*this);
  grid_.Tick(now_ns, *this);
  if (const auto deadline_ns = SilenceDeadline(); deadline_ns && now_ns >= *deadline_ns) {
    monitor_.stale_watch().set_silent(true);
  }
  return End();
}

std::optional<int64_t> Pipeline::SilenceDeadline() const {
  if (series_.readings() == 0) return std::nullopt;
  std::optional<double> interval_ns = grid_.interval_ns();
  if (!interval_ns && settings_.step_ns) interval_ns = static_cast<double>(*settings_.step_ns);
  return monitor_.stale_watch().silence_deadline_ns(settings_.stale_after_ns, interval_ns, settings_.hold);
}

std::optional<int64_t> Pipeline::next_tick_ns() const {
  if (training_ == Training::kLockstep) return std::nullopt;
  if (monitor_.has_news() || (grid_.clock() && !grid_.opening().empty())) return 0;
  const std::optional<int64_t> hold_ns = grid_.next_tick_ns();
  const std::optional<int64_t> silence_ns = SilenceDeadline();
  return hold_ns && silence_ns ? std::min(hold_ns, silence_ns) : hold_ns ? hold_ns : silence_ns;
}

void Pipeline::Close(double value) {
  live_ = true;
  if (std::isnan(value)) return PassEmpty(1);
  if (call_.brings_samples) monitor_.stale_watch().set_silent(false);
  const uint64_t ahead = SlotsAhead();
  series_.forecaster().ExpectSlots(ahead);
  const Observation observation = series_.Append(value, counters_);
  NoticeNewForecaster();
  if (monitor_.Note(observation, series_, settings_.hold, counters_, *call_.events)) {
    series_.forecaster().NoteChange();
  }
  if (training_ == Training::kLockstep) {
    Train();
    UpdateReadiness();
  }
  // Outside lockstep only the batch's last forecast is published, and End assesses that.
  AssessAlarms(training_ == Training::kLockstep
                   ? AlarmStride()
                   : std::max<uint64_t>(std::max(series_.horizon() / 4, 8), ahead / 2));
  if (observer_ != nullptr) observer_->OnReading(origin(), TimeOf(0), value, observation.held_back());
  FinishStep();
}

void Pipeline::Pass(uint64_t count, double held) {
  // Held slots that would only roll out of the history again are not worth making.
  const uint64_t made = std::isnan(held) ? 0 : std::min<uint64_t>(count, series_.history().capacity());
  for (uint64_t left = count - made; left > 0;) {
    uint64_t part = left;
    if (const uint64_t until_stale = monitor_.stale_watch().empty_slots_left())
      part = std::min(part, until_stale);
    if (observer_ != nullptr) part = std::min(part, observer_->next_origin() - origin());
    unclocked_ += static_cast<int64_t>(part);
    PassEmpty(part);
    left -= part;
  }
  for (uint64_t i = 0; i < made && !call_.abandoned; ++i) {
    ++unclocked_;
    Close(held);
  }
  unclocked_ = 0;
}

void Pipeline::PassEmpty(uint64_t count) {
  counters_.empty_slots += count;
  series_.AppendEmpty(count);
  if (series_.readings() > 0) monitor_.stale_watch().NoteEmpty(count);
  FinishStep();
}

void Pipeline::FinishStep() {
  Announce();
  if (observer_ != nullptr && observer_->next_origin() == origin()) observer_->OnOrigin();
}

LateFit Pipeline::PlaceLate(uint64_t back, double value, bool may_fill) {
  const LateFit fit = series_.PlaceLate(back, value, may_fill);
  if (fit == LateFit::kPlaced && observer_ != nullptr) {
    observer_->OnReading(origin() - back, TimeOf(-static_cast<int64_t>(back)), value, /*suspect=*/false);
  }
  return fit;
}

void Pipeline::HoldSince(uint64_t back, double value) { series_.HoldSince(back, value); }

void Pipeline::AssessAlarms(uint64_t stride) {
  if (monitor_.has_limits()) monitor_.Assess(series_, ready_, settings_.alarm_probability, stride);
}

// A batch is taken to go on making slots at the rate that it has so far.
uint64_t Pipeline::SlotsAhead() const {
  if (training_ == Training::kLockstep || call_.samples_left == 0) return 0;
  const uint64_t made = origin() - call_.first_origin;
  return made + 1 >= call_.samples_taken ? call_.samples_left
                                         : made * call_.samples_left / call_.samples_taken;
}

// A long horizon makes each assessment costly and each step less telling.
uint64_t Pipeline::AlarmStride() const { return series_.horizon() <= 128 ? 1 : series_.horizon() / 64; }

void Pipeline::Announce() {
  std::vector<Event>& events = *call_.events;
  monitor_.Announce(series_, events);
  for (; call_.stamped < events.size(); ++call_.stamped) {
    Event& event = events[call_.stamped];
    event.origin = origin();
    event.time_ns = TimeOf(0);
    if (event.alarm) AddTimes(*event.alarm);
  }
}

}  // namespace takens
