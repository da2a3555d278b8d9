#include "forecast/committee.h"

#include <bit>
#include <cmath>

#include "numerics/random.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

constexpr uint64_t kFewSlots = 16;

}  // namespace

void Roster::Transfer(Archive& archive, std::span<const ModelKind> kinds) {
  archive(sentinel);
  for (size_t m = 0; m < kinds.size(); ++m) {
    bool fitted = models[m] != nullptr;
    archive(fitted);
    archive.Require(fitted || m >= kNaiveModels, "a naive model is missing");
    if (archive.loading()) models[m] = fitted ? kinds[m].blank() : nullptr;
    if (fitted) archive(const_cast<Model&>(*models[m]));
  }
}

Committee::Committee(const ForecastOptions& options, const Past& past)
    : kinds_(Catalogue(options.learning.method)), horizon_(options.horizon), experience_(kinds_, options) {
  if (options.learning.method != Method::kAuto) favourite_ = kNaiveModels;
  for (size_t m = 0; m < kNaiveModels; ++m) roster_.models[m] = kinds_[m].blank();
  Reread(past);
}

void Committee::Step(const Past& past, uint64_t ahead) {
  const double value = past.values.back();
  const bool observed = past.slots.back() == Slot::kObserved;
  if (past.values.size() == 1) lowest_ = highest_ = expected_ = value;
  const bool outside = std::max(lowest_ - value, value - highest_) > (highest_ - lowest_) / 8;
  lowest_ = std::min(lowest_, value);
  highest_ = std::max(highest_, value);
  for (size_t m = kNaiveModels; m < kinds_.size(); ++m) {
    if (!memories_[m].empty() && !experience_.Rests(m))
      roster_.models[m]->Track(observed ? value : NAN, memories_[m]);
  }
  ++steps_;
  if (observed) {
    const double surprise = std::abs(value - expected_);
    recent_surprise_ += (surprise - recent_surprise_) * (1 / 12.0);
    const double bounded = usual_surprise_ > 0 ? std::min(surprise, 30 * usual_surprise_) : surprise;
    if (outside && bounded > 10 * usual_surprise_ && steps_ > 64) Alert();
    usual_surprise_ += (bounded - usual_surprise_) / std::min<double>(steps_, 512.0);
  }
  Expect(past);
  const bool regular = steps_ >= next_origin_step_;
  if (!regular && (steps_ >= alert_until_step_ || favourite_)) return;
  // Only the last slot of a batch is forecast for anyone, so origins thin out geometrically before it.
  if (experience_.seasoned() && ahead > kFewSlots && steps_ - last_origin_step_ < 2 * ahead) return;
  Examine(past, regular);
}

void Committee::Examine(const Past& past, bool regular) {
  last_origin_step_ = steps_;
  // Uneven spacing keeps the origins out of step with any cycle. Longer forecasts are made more rarely, in
  // the pattern of a ruler's marks, so the cost of a step grows only as the logarithm of the horizon.
  const bool settled = past.values.size() > 4096 && horizon_ <= 128;
  const size_t spacing = settled ? 16 : std::min<size_t>(1 + past.values.size() / 32, 8);
  size_t leads = 8;
  if (regular) {
    next_origin_step_ =
        steps_ + spacing / 2 + 1 + numerics::Random(steps_).Below(spacing - (spacing > 1 ? 1 : 0));
    leads = 16 * spacing << std::min(std::countr_zero(++origins_), 16);
  }
  experience_.Score(past, Present(), spacing);
  const Panel& panel = Consult(past, std::min(leads, horizon_), true);
  // Behind a favourite that answers, the weights are only a fallback.
  const bool idle = favourite_ && panel.vouched[*favourite_] == panel.leads && origins_ % 16 != 1;
  experience_.Await(past.end, panel, !regular ? Purpose::kWeights : idle ? Purpose::kBands : Purpose::kAll);
}

void Committee::Expect(const Past& past) {
  latest_.leads = 0;
  const double next = roster_.sentinel.Next(past);
  if (std::abs(next) <= kLargestValue) {
    expected_ = next;
  } else if (past.unbroken > 0) {
    expected_ = past.values.back();
  }
}

void Committee::Reread(const Past& past) {
  notes_.Clear();
  const auto latest = std::find_if_not(past.values.rbegin(), past.values.rend(),
                                       [](double value) { return std::isnan(value); });
  if (latest != past.values.rend()) {
    expected_ = *latest;
    std::tie(lowest_, highest_) = numerics::Extremes(past.values);
  }
  for (size_t m = 0; m < kinds_.size(); ++m) {
    memories_[m] = roster_.models[m] ? roster_.models[m]->Recall(past) : std::vector<double>();
  }
  Expect(past);
}

void Committee::NoteRevision(const Past& past, double value, Slot slot) {
  notes_.Clear();
  if (slot != Slot::kMissing) {
    lowest_ = std::min(lowest_, value);
    highest_ = std::max(highest_, value);
  }
  Expect(past);
}

void Committee::Alert() {
  if (steps_ >= alert_until_step_) experience_.Doubt();
  alert_until_step_ = steps_ + 12;
}

void Committee::NoteGap() {
  latest_.leads = 0;
  for (std::vector<double>& memory : memories_) std::ranges::fill(memory, 0);
}

void Committee::Seat(const Roster& roster, const Past& past, std::optional<Experience> earned) {
  for (size_t m = kNaiveModels; m < kinds_.size(); ++m) {
    const Model* before = roster_.models[m].get();
    const Model* after = roster.models[m].get();
    if (before && after != before && !(after && after->Continues(*before))) experience_.Forget(m);
    if (after != before) experience_.Wake(m);
  }
  if (earned) experience_ = std::move(*earned);
  roster_ = roster;
  Reread(past);
  experience_.Reweigh(Present());
}

uint32_t Committee::Present() const {
  uint32_t mask = 0;
  for (size_t m = 0; m < kinds_.size(); ++m) mask |= roster_.models[m] && !experience_.Rests(m) ? 1U << m : 0;
  return mask;
}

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

void Committee::Transfer(Archive& archive) {
  roster_.Transfer(archive, kinds_);
  archive(memories_, experience_, lowest_, highest_, expected_, recent_surprise_, usual_surprise_, steps_,
          origins_, last_origin_step_, next_origin_step_, alert_until_step_);
  for (size_t m = 0; m < kinds_.size(); ++m) {
    archive.Require(memories_[m].size() == (roster_.models[m] ? roster_.models[m]->memory_size() : 0),
                    "a model's memory does not match it");
  }
  for (const double value : {lowest_, highest_, expected_, recent_surprise_ / 2, usual_surprise_ / 2}) {
    archive.Require(std::abs(value) <= kLargestValue, "a running statistic is invalid");
  }
  archive.Require(lowest_ <= highest_ && recent_surprise_ >= 0 && usual_surprise_ >= 0, "a range is invalid");
}

}  // namespace takens
