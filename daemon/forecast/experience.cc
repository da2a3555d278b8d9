#include "forecast/experience.h"

#include <cmath>

namespace takens {
namespace {

Outcomes Arrived(const Past& past, uint64_t origin, size_t first, size_t end) {
  thread_local std::vector<double> values;
  values.resize(end - first);
  for (size_t lead = first; lead < end; ++lead) {
    const uint64_t age = past.end - (origin + lead);
    const size_t position = past.values.size() - age;
    const bool observed = age > 0 && age <= past.values.size() && past.slots[position] == Slot::kObserved;
    values[lead - first] = observed ? past.values[position] : NAN;
  }
  return {first, end, values.data()};
}

}  // namespace

Experience::Experience(std::span<const ModelKind> kinds, const ForecastOptions& options)
    : kinds_(kinds),
      horizon_(options.horizon),
      blend_(kinds, horizon_, options.additive),
      calibration_(options.levels, horizon_),
      record_(horizon_),
      paths_(horizon_) {
  use_.fill(kFreshUse);
}

void Experience::Await(uint64_t origin, const Panel& panel, Purpose purpose) {
  if (spare_.empty()) spare_.emplace_back();
  Waiting& waiting = waiting_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  waiting.origin = origin;
  waiting.purpose = purpose;
  waiting.scored = 0;
  waiting.panel = panel;
  waiting.factors = calibration_.factors();
  origins_ += purpose == Purpose::kWeights ? 0 : 1;
}

void Experience::Score(const Past& past, uint32_t present, double spacing) {
  bool weighed = false;
  for (size_t i = 0; i < waiting_.size();) {
    Waiting& waiting = waiting_[i];
    const size_t arrived = std::min<uint64_t>(past.end - waiting.origin, waiting.panel.leads);
    if (arrived > waiting.scored) {
      const Outcomes outcomes = Arrived(past, waiting.origin, waiting.scored, arrived);
      if (waiting.purpose != Purpose::kBands) {
        blend_.Learn(waiting.panel, outcomes);
        weighed = true;
      }
      if (waiting.purpose != Purpose::kWeights) {
        if (waiting.scored == 0) WatchForChange(waiting, outcomes);
        calibration_.Learn(waiting.panel, waiting.factors, outcomes);
        record_.Learn(waiting.panel, outcomes);
      }
      waiting.scored = arrived;
    }
    if (waiting.scored < waiting.panel.leads) {
      ++i;
      continue;
    }
    if (waiting.purpose != Purpose::kWeights && waiting.panel.leads == horizon_ &&
        paths_.Wants(waiting.origin))
      KeepPath(waiting, past);
    if (spare_.size() < 2) spare_.push_back(std::move(waiting));
    waiting_.erase(waiting_.begin() + i);
  }
  if (weighed) blend_.Reweigh(present);
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (kinds_[m].slow() && (present >> m & 1) != 0) use_[m] += (blend_.MeanWeight(m) - use_[m]) / kUseMemory;
  }
  if (!seasoned() || origins_ % 2 == 0) calibration_.Refresh();
  if (!seasoned() || origins_ % 4 == 1) record_.Refresh(spacing);
}

// Page's CUSUM on the logarithm of error over usual error. Each term is capped, so no spike can trip it.
void Experience::WatchForChange(const Waiting& waiting, const Outcomes& outcomes) {
  double error = 0;
  double usual = 0;
  for (size_t lead = 0; lead < outcomes.end; ++lead) {
    if (std::isnan(outcomes.at(lead))) continue;
    error += std::abs(outcomes.at(lead) - waiting.panel.blended[lead]);
    usual += record_.error(lead);
  }
  if (excess_ == 0) excess_since_ = waiting.origin;
  if (error == 0 && usual == 0) return;
  excess_ = std::max(0.0, excess_ + std::clamp(std::log(error / (2.0 * usual)), -1.0, 1.0));
  if (excess_ < 6.0) return;
  change_ = excess_since_;
  excess_ = 0;
}

void Experience::KeepPath(const Waiting& waiting, const Past& past) {
  thread_local std::vector<double> scales;
  const Outcomes outcomes = Arrived(past, waiting.origin, 0, horizon_);
  if (std::all_of(outcomes.values, outcomes.values + horizon_,
                  [](double value) { return std::isnan(value); }))
    return;
  scales.resize(horizon_);
  calibration_.WriteScales(waiting.panel, waiting.factors, scales);
  const std::span<float> path = paths_.Add(waiting.origin);
  float latest = 0;
  for (size_t lead = 0; lead < horizon_; ++lead) {
    const double score = (outcomes.at(lead) - waiting.panel.blended[lead]) / (scales[lead] + 1e-200);
    if (!std::isnan(score)) latest = std::clamp(score, -50.0, 50.0);
    path[lead] = latest;
  }
}

void Experience::Forget(size_t model) {
  blend_.Forget(model);
  for (Waiting& waiting : waiting_) waiting.panel.vouched[model] = 0;
}

void Experience::Fade(double factor) {
  blend_.Fade(factor);
  record_.Fade(factor);
}

void Experience::Doubt() {
  blend_.Fade(0.25);
  for (Waiting& waiting : waiting_)
    std::fill(waiting.panel.vouched.begin() + kNaiveModels, waiting.panel.vouched.end(), 0);
}

void Experience::Restart() {
  Fade(0);
  for (size_t model = 0; model < kinds_.size(); ++model) blend_.Forget(model);
  use_.fill(kFreshUse);
  origins_ = 0;
  calibration_.Fade(0.1);
  Abandon();
}

void Experience::Transfer(Archive& archive) {
  archive(blend_, calibration_, record_, paths_, waiting_, origins_, use_, excess_, excess_since_, change_);
  for (const Waiting& waiting : waiting_) {
    const Panel& panel = waiting.panel;
    archive.Require(panel.leads <= horizon_ && panel.values.size() == kinds_.size() * panel.leads &&
                        panel.blended.size() == panel.leads && panel.difficulty.size() == panel.leads &&
                        waiting.factors.size() == calibration_.factors().size(),
                    "a waiting forecast does not match the settings");
  }
}

}  // namespace takens
