#include "stream/stream.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "stream/backfill.h"
#include "stream/describe.h"
#include "stream/pipeline.h"
#include "stream/standbys.h"

namespace takens {

Stream::Stream(StreamSettings settings, Training training, Catalogue catalogue)
    : parts_(std::make_unique<StreamParts>(std::move(settings), training, catalogue)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

// A duration of `publish_every` is on the stream's own grid, or else on the clock.
bool Stream::StartsStretch(uint64_t origin_before, std::optional<int64_t> now_ns) {
  const Extent& every = settings().publish_every;
  if (every == Extent{.steps = 1}) return true;
  if (const std::optional<int64_t> step_ns = parts_->grid.step_ns(); step_ns || !every.is_duration()) {
    const auto steps = static_cast<uint64_t>(every.StepsOf(step_ns.value_or(1)));
    return origin() / steps != origin_before / steps;
  }
  if (!now_ns || parts_->training == Training::kLockstep) return true;
  const int64_t stretch = *now_ns / every.duration_ns;
  return std::exchange(clock_stretch_, stretch) != stretch;
}

bool Stream::CountForecast(uint64_t origin_before, std::optional<int64_t> now_ns) {
  const bool due = origin() != origin_before && can_predict() && StartsStretch(origin_before, now_ns);
  sequence_ += due ? 1 : 0;
  return due;
}

bool Stream::Add(const Samples& samples, std::vector<Event>& events, const std::function<bool()>& proceed) {
  if (samples.reset) Reset(events);
  if (standbys_) {
    Samples same = samples;
    if (parts_->training == Training::kLockstep) same.arrival_ns.reset();
    standbys_->Add(same);
    if (standbys_->empty()) standbys_.reset();
  }
  Pipeline(*parts_, events, proceed ? &proceed : nullptr).Add(samples);
  return !samples.partial &&
         CountForecast(std::exchange(parts_->input, {})->first_origin, samples.arrival_ns);
}

bool Stream::Finish(std::vector<Event>& events) {
  const uint64_t before = origin();
  Pipeline(*parts_, events).Finish();
  return CountForecast(before, std::nullopt);
}

bool Stream::Tick(int64_t now_ns, std::vector<Event>& events) {
  assert(!parts_->input);
  if (const std::optional<int64_t> due_ns = next_tick_ns(); !due_ns || now_ns < *due_ns) return false;
  const uint64_t before = origin();
  Pipeline(*parts_, events).Tick(now_ns);
  return CountForecast(before, now_ns);
}

std::optional<int64_t> Stream::next_tick_ns() const {
  if (parts_->training == Training::kLockstep) return std::nullopt;
  if (parts_->monitor.has_news()) return 0;
  const std::optional<int64_t> grid_ns = parts_->grid.next_tick_ns();
  const std::optional<int64_t> silence_ns = parts_->SilenceDeadline();
  return grid_ns && silence_ns ? std::min(grid_ns, silence_ns) : grid_ns ? grid_ns : silence_ns;
}

BackfillReport Stream::Backfill(const Samples& samples) {
  if (standbys_) standbys_->Backfill(samples);
  return takens::Backfill(*parts_, samples);
}

size_t Stream::unforeseen_bytes() const {
  return parts_->grid.undo_log().bytes() + (standbys_ ? standbys_->bytes() : 0) +
         parts_->forecaster.index_bytes();
}

bool Stream::MakeFinal() {
  const bool had_standbys = std::exchange(standbys_, nullptr) != nullptr;
  return !std::exchange(parts_->grid.undo_log(), {}).empty() || had_standbys;
}

void Stream::Reset(std::vector<Event>& events) {
  Pipeline(*parts_, events).EndEvents();
  standbys_.reset();
  parts_ = std::make_unique<StreamParts>(settings(), parts_->training, parts_->catalogue);
}

void Stream::Configure(const StreamSettings& settings, std::vector<Event>& events) {
  if (settings == parts_->settings) return;
  if (!standbys_) standbys_ = std::make_unique<Standbys>();
  if (origin() > 0 || !standbys_->empty()) standbys_->PrepareChange(parts_, settings);
  if (standbys_->empty()) standbys_.reset();
  Pipeline(*parts_, events).Configure(settings);
}

void Stream::Observe(StreamObserver* observer) { parts_->observer = observer; }

void Stream::Predict(Forecast& out) const {
  assert(can_predict());
  WriteForecast(*parts_, out);
  out.sequence = sequence_;
}

StreamStatus Stream::status() const {
  StreamStatus status = StatusOf(*parts_);
  status.sequence = sequence_;
  return status;
}

bool Stream::can_predict() const { return parts_->series.readings() > 0; }
StreamState Stream::state() const { return StateOf(*parts_); }
const StreamCounters& Stream::counters() const { return parts_->counters; }
bool Stream::warmed_up() const { return parts_->warmed_up; }
uint64_t Stream::origin() const { return parts_->origin(); }
uint64_t Stream::sequence() const { return sequence_; }
const StreamSettings& Stream::settings() const { return parts_->settings; }
const History& Stream::history() const { return parts_->series.history(); }
std::vector<double> Stream::LatestValues(size_t count) const {
  std::vector<double> values(count);
  std::ranges::transform(history().values().last(count), values.begin(),
                         [&](double value) { return parts_->series.Wrapped(value); });
  return values;
}
std::vector<int64_t> Stream::CalendarTimes(size_t count) const {
  std::vector<int64_t> times_ns;
  if (!history().time_base || !history().time_base->calendar_step) return times_ns;
  for (int64_t step = 1 - static_cast<int64_t>(count); step <= parts_->horizon(); ++step)
    times_ns.push_back(*parts_->TimeOf(step));
  return times_ns;
}
std::vector<std::vector<double>> Stream::ForecastNaively() const {
  return parts_->forecaster.ForecastNaively();
}
bool Stream::JobDue(JobCost cost) const { return parts_->forecaster.JobDue(cost); }
std::unique_ptr<TrainingJob> Stream::TakeJob(JobCost cost) { return parts_->forecaster.TakeJob(cost); }

void Stream::Adopt(TrainingJob& job) {
  assert(!parts_->input);
  const bool was_ready = parts_->ready();
  parts_->forecaster.Adopt(job);
  if (was_ready || !parts_->ready()) return;
  parts_->warmed_up = true;
  // History that came in bulk has its alarms from now, not from the next sample. A tick announces them.
  parts_->AssessAlarms(0);
  parts_->monitor.ExpectSmallerErrors();
}

void Stream::Transfer(Archive& archive) {
  assert(!parts_->input);
  StreamSettings saved = archive.loading() ? StreamSettings() : settings();
  archive(1, saved)(2, sequence_);
  if (archive.loading())
    parts_ = std::make_unique<StreamParts>(std::move(saved), parts_->training, parts_->catalogue);
  archive(3, *parts_);
  if (archive.loading()) standbys_ = archive.Has(4) ? std::make_unique<Standbys>() : nullptr;
  if (standbys_) archive(4, [&](Archive& own) { standbys_->Transfer(own, parts_->catalogue); });
}

std::string Stream::SaveModels() const { return Archive::Save(parts_->forecaster); }

void Stream::LoadModels(std::string_view bytes) {
  if (const std::optional<DamagedState> damage = parts_->LoadModels(bytes)) throw DamagedState(*damage);
}

}  // namespace takens
