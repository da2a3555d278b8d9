#include <cmath>

#include "forecast/committee.h"

// What a committee says when asked. committee.cc has how it learns.

namespace takens {

uint32_t Committee::Ask(size_t model, const Past& past, Outlook out) const {
  if (!roster_.models[model] || experience_.Rests(model)) return 0;
  const size_t vouched = roster_.models[model]->Forecast(past, memories_[model], out);

  // A trend may carry on, at a few times the pace that crossed the whole range within the history. A run
  // that goes further is unstable, and was already wrong well before it got there.
  const double range = highest_ - lowest_ + 1e-9 * std::abs(highest_);
  const double pace = 4 * range / past.values.size();
  for (int lead = 0; lead < static_cast<int>(vouched); ++lead) {
    const double value = out.values[lead];
    const double margin = range + pace * lead;
    const bool plausible = value >= lowest_ - margin && value <= highest_ + margin &&
                           out.spreads[lead] >= 0 && out.spreads[lead] <= 1e6 * kLargestValue;
    if (!plausible) return lead / 2;
  }
  return vouched;
}

const Panel& Committee::Consult(Past past, size_t leads, bool everyone) const {
  past.notes = &notes_;
  past.regime_start = roster_.first_slot;
  thread_local Panel panel;
  thread_local std::vector<double> spreads;
  panel.leads = leads;
  panel.vouched = {};
  panel.values.resize(kinds_.size() * leads);
  spreads.resize(panel.values.size());
  if (everyone) std::ranges::fill(panel.values, 0);
  const auto ask = [&](size_t m) {
    panel.vouched[m] = Ask(m, past, Outlook{panel.values, spreads}.Part(m * leads, leads));
  };

  // Models without weight are asked only when one with weight falls short.
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (!Serves(m)) continue;
    ask(m);
    everyone = everyone || panel.vouched[m] < leads;
  }
  for (size_t m = 0; m < kinds_.size() && everyone; ++m) {
    if (!Serves(m)) ask(m);
  }
  if (everyone && panel.vouched[0] < leads) {
    // A gap has outlasted the whole history.
    std::fill_n(panel.values.begin(), leads, expected_);
    std::fill_n(spreads.begin(), leads, (highest_ - lowest_) / 4);
    panel.vouched[0] = leads;
  }
  experience_.blend().Combine(panel, spreads, favourite_);

  const double unrest =
      std::clamp((recent_surprise_ + 0.1 * usual_surprise_) / (1.1 * usual_surprise_ + 1e-200), 0.09, 100.0);
  const double factor = std::sqrt(std::sqrt(unrest));
  for (double& difficulty : panel.difficulty) difficulty *= factor;
  return panel;
}

const Panel& Committee::Latest(const Past& past) const {
  if (latest_.leads > 0) return latest_;
  const Panel& panel = Consult(past, horizon_, false);
  latest_.vouched = panel.vouched;
  latest_.blended = panel.blended;
  latest_.difficulty = panel.difficulty;
  latest_.leads = horizon_;
  return latest_;
}

bool Committee::Serves(size_t model) const {
  return favourite_ ? model == *favourite_ : experience_.blend().MeanWeight(model) > 0;
}

double Committee::MeanWeight(size_t model) const {
  return favourite_ && roster_.models[*favourite_] ? (model == *favourite_ ? 1 : 0)
                                                   : experience_.blend().MeanWeight(model);
}

void Committee::Predict(const Past& past, Prediction& out) const {
  const Panel& panel = Latest(past);
  out.values = panel.blended;
  experience_.calibration().WriteBands(panel, out.bands);
  out.skilful_steps = experience_.record().skilful_steps();
  size_t heaviest = 0;
  double most = 0;
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (panel.vouched[m] == 0 || MeanWeight(m) <= most) continue;
    most = MeanWeight(m);
    heaviest = m;
  }
  out.model = kinds_[heaviest].name;
}

size_t Committee::ErrorPaths(const Past& past, std::vector<double>& paths) const {
  constexpr size_t kFewestPaths = 8;
  if (experience_.paths().size() < kFewestPaths) return 0;
  thread_local std::vector<double> scales;
  scales.resize(horizon_);
  const Calibration& calibration = experience_.calibration();
  calibration.WriteScales(Latest(past), calibration.factors(), scales);
  experience_.paths().Write(scales, paths);
  return experience_.paths().size();
}

Accuracy Committee::accuracy() const {
  Accuracy accuracy;
  experience_.record().Report(accuracy);
  accuracy.coverage = experience_.calibration().coverage();
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (MeanWeight(m) > 0) accuracy.models.push_back({std::string(kinds_[m].name), MeanWeight(m)});
  }
  std::ranges::stable_sort(accuracy.models, std::greater(), &Accuracy::Share::weight);
  return accuracy;
}

}  // namespace takens
