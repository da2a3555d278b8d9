#include "stream/stream.h"

#include <utility>

#include "archive/archive.h"
#include "stream/pipeline.h"

namespace takens {
namespace {

struct SavedSeries {
  uint64_t& sequence;
  std::unique_ptr<Pipeline>& pipeline;

  void Transfer(Archive& archive) {
    StreamSettings settings = pipeline->settings();
    archive(settings, sequence);
    if (archive.loading()) pipeline = std::make_unique<Pipeline>(std::move(settings), pipeline->training());
    archive(*pipeline);
  }
};

}  // namespace

Stream::Stream(StreamSettings settings, Training training)
    : pipeline_(std::make_unique<Pipeline>(std::move(settings), training)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

// A duration of `publish_every` is on the stream's own grid, or else on the clock.
bool Stream::StartsStretch(uint64_t origin_before, std::optional<int64_t> now_ns) {
  const Extent& every = settings().publish_every;
  if (every == Extent{.steps = 1}) return true;
  if (const std::optional<int64_t> step_ns = pipeline_->step_ns(); step_ns || !every.is_duration()) {
    const auto steps = static_cast<uint64_t>(every.StepsOf(step_ns.value_or(1)));
    return origin() / steps != origin_before / steps;
  }
  if (!now_ns || pipeline_->training() == Training::kLockstep) return true;
  const int64_t stretch = *now_ns / every.duration_ns;
  return std::exchange(clock_stretch_, stretch) != stretch;
}

bool Stream::CountForecast(bool advanced, uint64_t origin_before, std::optional<int64_t> now_ns) {
  const bool due = advanced && can_predict() && StartsStretch(origin_before, now_ns);
  sequence_ += due ? 1 : 0;
  return due;
}

bool Stream::Add(const Samples& samples, std::vector<Event>& events, const std::function<bool()>& proceed) {
  if (samples.reset) Reset(events);
  const uint64_t before = pipeline_->origin_before_input();
  return CountForecast(pipeline_->Add(samples, events, proceed), before, samples.arrival_ns);
}

bool Stream::Finish(std::vector<Event>& events) {
  const uint64_t before = origin();
  return CountForecast(pipeline_->Finish(events), before, std::nullopt);
}

bool Stream::Tick(int64_t now_ns, std::vector<Event>& events) {
  const uint64_t before = origin();
  return CountForecast(pipeline_->Tick(now_ns, events), before, now_ns);
}

std::optional<int64_t> Stream::next_tick_ns() const { return pipeline_->next_tick_ns(); }

BackfillReport Stream::Backfill(const Samples& samples) { return pipeline_->Backfill(samples); }

void Stream::Reset(std::vector<Event>& events) {
  pipeline_->EndEvents(events);
  pipeline_ = std::make_unique<Pipeline>(settings(), pipeline_->training());
}

void Stream::Configure(const StreamSettings& settings, std::vector<Event>& events) {
  if (settings != pipeline_->settings()) pipeline_->Configure(settings, events);
}

void Stream::Observe(StreamObserver* observer) { pipeline_->set_observer(observer); }

bool Stream::can_predict() const { return pipeline_->series().readings() > 0; }

void Stream::Predict(Forecast& out) const {
  pipeline_->Predict(out);
  out.sequence = sequence_;
}

StreamStatus Stream::status() const {
  StreamStatus status = pipeline_->status();
  status.sequence = sequence_;
  return status;
}

StreamState Stream::state() const { return pipeline_->state(); }
const StreamCounters& Stream::counters() const { return pipeline_->input_counts(); }
bool Stream::warmed_up() const { return pipeline_->warmed_up(); }
uint64_t Stream::origin() const { return pipeline_->origin(); }
uint64_t Stream::sequence() const { return sequence_; }
const StreamSettings& Stream::settings() const { return pipeline_->settings(); }
const History& Stream::history() const { return pipeline_->series().history(); }
const Model& Stream::naive_model(size_t index) const {
  return pipeline_->series().forecaster().naive_model(index);
}

bool Stream::JobDue(JobCost cost) const { return pipeline_->series().forecaster().JobDue(cost); }
std::unique_ptr<TrainingJob> Stream::TakeJob(JobCost cost) { return pipeline_->TakeJob(cost); }
void Stream::Adopt(TrainingJob& job) { pipeline_->Adopt(job); }

std::string Stream::SaveSeries() const {
  auto& self = const_cast<Stream&>(*this);
  return Archive::Save(SavedSeries{self.sequence_, self.pipeline_});
}

std::string Stream::SaveModels() const { return pipeline_->SaveModels(); }

Stream Stream::LoadSeries(std::string_view bytes, Training training) {
  Stream stream({}, training);
  SavedSeries saved{stream.sequence_, stream.pipeline_};
  Archive::Load(bytes, saved);
  return stream;
}

void Stream::LoadModels(std::string_view bytes) { pipeline_->LoadModels(bytes); }

}  // namespace takens
