#include "stream/stream.h"

#include <cmath>

#include "archive/archive.h"
#include "forecast/forecaster.h"

namespace takens {

struct Stream::State {
  StreamSettings settings;
  Training training;
  Forecaster forecaster{{}, History()};
  uint64_t sequence = 0;
  uint64_t samples = 0;
  uint64_t readings = 0;
  std::optional<int64_t> last_ns;
  std::optional<int64_t> step_ns;

  void Start(History history) {
    const int horizon = settings.horizon.is_duration() ? 32 : static_cast<int>(settings.horizon.steps);
    history.SetCapacity(settings.history.is_duration() ? 16384 : settings.history.steps);
    forecaster = Forecaster({horizon, settings.levels, settings.learning}, std::move(history));
  }
  void Transfer(Archive& archive) {
    History history = forecaster.history();
    archive(settings, sequence, samples, readings, last_ns, step_ns, history);
    if (archive.loading()) Start(std::move(history));
  }
};

Stream::Stream(StreamSettings settings, Training training)
    : state_(std::make_unique<State>(std::move(settings), training)) {
  state_->Start(History());
}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

bool Stream::Add(const Samples& samples, std::vector<Event>& events,
                 const std::function<bool()>& /*proceed*/) {
  if (samples.reset) Reset(events);
  State& s = *state_;
  for (size_t i = 0; i < samples.values.size(); ++i) {
    ++s.samples;
    if (i < samples.times_ns.size()) {
      if (s.last_ns) s.step_ns = samples.times_ns[i] - *s.last_ns;
      s.last_ns = samples.times_ns[i];
    }
    if (std::abs(samples.values[i]) <= kLargestValue) {
      ++s.readings;
      s.forecaster.Append(samples.values[i], Slot::kObserved);
    } else {
      s.forecaster.AppendMissing(1);
    }
    if (s.training == Training::kLockstep) s.forecaster.TrainNow();
  }
  const bool due = !samples.values.empty() && can_predict();
  s.sequence += due;
  return due;
}

bool Stream::Tick(int64_t /*now_ns*/, std::vector<Event>& /*events*/) { return false; }
std::optional<int64_t> Stream::next_tick_ns() const { return std::nullopt; }
BackfillReport Stream::Backfill(const Samples& samples) { return {.unusable = samples.values.size()}; }

void Stream::Reset(std::vector<Event>& /*events*/) {
  const uint64_t sequence = state_->sequence;
  *this = Stream(state_->settings, state_->training);
  state_->sequence = sequence;
}

void Stream::Configure(const StreamSettings& settings, std::vector<Event>& /*events*/) {
  if (settings == state_->settings) return;
  state_->settings = settings;
  state_->Start(history());
}

bool Stream::can_predict() const { return state_->readings > 0; }

void Stream::Predict(Forecast& out) const {
  out.origin = origin();
  out.sequence = sequence();
  out.step_ns = state_->step_ns;
  out.start_time_ns = out.step_ns ? std::optional(*state_->last_ns + *out.step_ns) : std::nullopt;
  out.state = warmed_up() ? StreamState::kReady : StreamState::kWarmingUp;
  state_->forecaster.Predict(out.prediction);
}

StreamStatus Stream::status() const {
  return {.state = warmed_up() ? StreamState::kReady : StreamState::kWarmingUp,
          .origin = origin(),
          .sequence = sequence(),
          .accuracy = state_->forecaster.accuracy(),
          .counters = {.samples = state_->samples}};
}

bool Stream::warmed_up() const { return state_->readings >= 128; }
uint64_t Stream::origin() const { return history().end(); }
uint64_t Stream::sequence() const { return state_->sequence; }
const StreamSettings& Stream::settings() const { return state_->settings; }
const History& Stream::history() const { return state_->forecaster.history(); }
bool Stream::JobDue(JobCost cost) const { return state_->forecaster.JobDue(cost); }
std::unique_ptr<TrainingJob> Stream::TakeJob(JobCost cost) { return state_->forecaster.TakeJob(cost); }
void Stream::Adopt(TrainingJob& job) { state_->forecaster.Adopt(job); }
std::string Stream::SaveSeries() const { return Archive::Save(*state_); }
std::string Stream::SaveModels() const { return Archive::Save(state_->forecaster); }

Stream Stream::LoadSeries(std::string_view bytes, Training training) {
  Stream stream({}, training);
  Archive::Load(bytes, *stream.state_);
  return stream;
}

void Stream::LoadModels(std::string_view bytes) {
  Forecaster loaded(state_->forecaster.options(), history());
  Archive::Load(bytes, loaded);
  state_->forecaster = std::move(loaded);
}

}  // namespace takens
