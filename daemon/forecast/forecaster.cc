#include "forecast/forecaster.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"

namespace takens {

struct Forecaster::State {
  ForecastOptions options;
  History history;
  double last = 0;
  double mean_change = 0;
};

Forecaster::Forecaster(ForecastOptions options, History history)
    : state_(std::make_unique<State>(State{std::move(options), std::move(history)})) {
  for (double value : state_->history.values()) {
    if (!std::isnan(value)) state_->last = value;
  }
}
Forecaster::Forecaster(Forecaster&&) noexcept = default;
Forecaster& Forecaster::operator=(Forecaster&&) noexcept = default;
Forecaster::~Forecaster() = default;

void Forecaster::Append(double value, Slot slot) {
  State& s = *state_;
  if (s.history.size() > 0) s.mean_change += (std::abs(value - s.last) - s.mean_change) / 32;
  s.history.Append(value, slot);
  s.last = value;
}
void Forecaster::AppendMissing(uint64_t count) { state_->history.AppendMissing(count); }
void Forecaster::Revise(uint64_t index, double value, Slot slot) {
  state_->history.Revise(index, value, slot);
  if (index + 1 == state_->history.end() && slot != Slot::kMissing) state_->last = value;
}
void Forecaster::ReplaceHistory(History history) { state_->history = std::move(history); }
void Forecaster::NoteChange() {}
double Forecaster::Expected() const { return state_->last; }

void Forecaster::Predict(Prediction& out) const {
  const State& s = *state_;
  out.values.assign(s.options.horizon, s.last);
  out.model = "last";
  out.bands.resize(s.options.levels.size());
  for (size_t i = 0; i < out.bands.size(); ++i) {
    Band& band = out.bands[i];
    band.level = s.options.levels[i];
    band.lower = band.upper = out.values;
    for (int lead = 0; lead < s.options.horizon; ++lead) {
      const double reach = -std::log(1 - band.level) * s.mean_change * std::sqrt(lead + 1);
      band.lower[lead] -= reach;
      band.upper[lead] += reach;
    }
  }
}

size_t Forecaster::ErrorPaths(std::vector<double>& /*paths*/) const { return 0; }
Accuracy Forecaster::accuracy() const { return {}; }
bool Forecaster::JobDue(JobCost /*cost*/) const { return false; }
std::unique_ptr<TrainingJob> Forecaster::TakeJob(JobCost /*cost*/) { return nullptr; }
void Forecaster::Adopt(TrainingJob& /*job*/) {}
void Forecaster::TrainNow() {}
const ForecastOptions& Forecaster::options() const { return state_->options; }
const History& Forecaster::history() const { return state_->history; }
void Forecaster::Transfer(Archive& archive) { archive(state_->last, state_->mean_change); }

}  // namespace takens
