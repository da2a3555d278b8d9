#include "models/state_space/dynamics.h"

#include <cassert>

#include "archive/archive.h"

namespace takens {
namespace {

// All tuned, unless said otherwise. Work is in multiplications.
constexpr size_t kLeastDynamicsValues = 512, kMostDynamicsValues = 16384;
constexpr size_t kSearchedPart = 3;  // The search reads only the latest one value in so many,
constexpr size_t kLeastSearchValues = 800, kMostSearchValues = 1600;  // within these bounds.
constexpr double kStridesPerRadian = 10.0;
constexpr size_t kLeastStrides = 512;           // In the series.
constexpr double kConvincingError = 0.3;        // Over a linear model's. It is full evidence of determinism,
constexpr double kConvincingRoughness = 0.015;  // and so is this one-step error.
constexpr double kNonlinearEvidence = 0.45;
constexpr double kUnprovenValues = 2500.0;  // Evidence without success is at most this over the values.
constexpr double kEvidenceRate = 0.4;       // The weight of a refit's evidence in the running mean.
constexpr double kLeastFirstEvidence = 0.15;
constexpr double kPoorError = 0.5;  // Over a linear model's. Above it the search is at full share.
constexpr double kLeastWork = 1.2e9;
constexpr double kWorkPerValue = 3.6e6;  // With full evidence.
constexpr size_t kLeastWorkValues = 3600, kMostWorkValues = 12000;
constexpr double kSearchShareValues = 1500.0;  // The search's share of the work is this over the values.
constexpr double kLeastSearchShare = 0.35, kMostSearchShare = 0.75;
constexpr double kMostSearchWork = 8e9;
// A short series' search with nothing to build on gets more than that, by this over its values.
constexpr double kFirstSearchValues = 1800;
constexpr double kIdleShare = 0.03;      // Below this, only the search's best is kept up to date.
constexpr double kStaleScoreRise = 0.4;  // This rise on new values restores the search's share,
constexpr double kSearchGain = 0.05;     // and so does this fall in the search.
constexpr double kInexactDecay = 0.9;    // The share's factor at each refit,
constexpr double kExactDecay = 0.7;      // once the model is exact,
constexpr double kMinimalDecay = 0.3;    // and once it is also of the least order.
constexpr double kServedBound = 4.0;     // In standard deviations. A free run ends beyond it.
constexpr double kSpreadPerDeviation = 0.65;
// The filter takes the weights for certain. Their errors widen the spread by this times the weights per
// value.
constexpr double kWeightUncertainty = 50;
constexpr double kSameModelLoss = 0.5;  // A refit within this free-run loss keeps the model's record.
constexpr uint32_t kMostSavedStride = 1U << 20;  // A sanity bound.

// Standardised, with NaN wherever nothing was observed.
std::vector<double> Measurements(const Series& series, const Standard& standard, size_t stride) {
  std::vector<double> values(std::min<size_t>(series.size() / stride, kMostDynamicsValues));
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = standard.From(series.Target(series.size() - 1 - (values.size() - 1 - i) * stride));
  }
  return values;
}

}  // namespace

Fit Dynamics::Train(const FitRequest& request) {
  const Series& series = request.series;
  if (series.constant() || series.observed() < kLeastDynamicsValues) return nullptr;
  const Determinism& test = request.determinism();
  const auto* earlier = request.Earlier<Dynamics>();
  const bool resume = earlier && earlier->standard_.Suits(series.standard());
  if (!resume && !test.plausible && !request.deterministic) return nullptr;

  auto model = resume ? std::make_unique<Dynamics>(*earlier) : std::make_unique<Dynamics>();
  if (!resume) {
    model->standard_ = series.standard();
    model->stride_ = std::clamp<size_t>(test.time / kStridesPerRadian, 1, 1 + series.size() / kLeastStrides);
  }
  numerics::Random random(request.seed);
  const double time = test.time / model->stride_;
  const std::vector<double> values = Measurements(series, model->standard_, model->stride_);
  const size_t searched = std::clamp(values.size() / kSearchedPart, kLeastSearchValues, kMostSearchValues);
  const double dither = model->incumbent_.precise() ? kFineSearchDither : kSearchDither;
  const std::vector<double> recent =
      Dithered(std::span(values).last(std::min(values.size(), searched)), dither, random.Next());
  if (!resume) {
    Budget trial{kLeastWork, request.proceed};
    model->Search(recent, time, random, trial);
    if (model->search_.best() == nullptr) return nullptr;
    model->Serve(*model->search_.best());
  }

  // Work follows the evidence of determinism: how far the model has lately beaten a linear one, or how
  // nearly free of noise the signal is, which counts for less as time passes without success.
  const double ratio = MeanError(*model, series, test.origins, test.leads) / (test.linear_error + kTiny);
  const double evidence = std::max(
      std::pow(kConvincingError / ratio, 2),
      std::min(test.nonlinear ? kNonlinearEvidence : std::pow(kConvincingRoughness / test.roughness, 2),
               kUnprovenValues / values.size()));
  model->evidence_ = std::lerp(model->evidence_, request.deterministic ? 1 : std::min(evidence, 1.0),
                               resume ? kEvidenceRate : 1);
  if (!resume && model->evidence_ < kLeastFirstEvidence) return nullptr;
  if (ratio > kPoorError) model->search_share_ = 1;
  const double full_work = kWorkPerValue * std::clamp(values.size(), kLeastWorkValues, kMostWorkValues);
  const double work = std::max(model->evidence_ * model->evidence_ * full_work, kLeastWork);
  const double share = std::clamp(kSearchShareValues / values.size(), kLeastSearchShare, kMostSearchShare);
  const double head_start = resume ? 1 : std::max(kFirstSearchValues / series.size(), 1.0);
  Budget searching{head_start * std::min(share * work, kMostSearchWork), request.proceed};
  model->Search(recent, time, random, searching);
  if (model->search_.best() == nullptr) return nullptr;
  const RefinedFit challenger{model->search_.DrawChallenger(random), dither};
  Budget refining{model->incumbent_.budget_share * (1 - share) * work, request.proceed};
  model->incumbent_ =
      Refiner(values, time, random, refining).Refine(std::move(model->incumbent_), challenger);
  model->Serve(model->incumbent_.fit);
  return model;
}

void Dynamics::Search(std::span<const double> values, double time, numerics::Random& random, Budget& budget) {
  const auto best = [&] { return search_.best() ? search_.best()->score() : INFINITY; };
  const double stale = best();
  const double whole = budget.left;
  if (search_share_ < kIdleShare) search_.ForgetRunnersUp();
  search_.Resume(values, budget);
  const double before = best();
  if (before > stale + kStaleScoreRise) search_share_ = 1;
  while (budget.left > (1 - search_share_) * whole) search_.TryCandidate(values, time, random, budget);

  // An exact model may still have coordinates to spare, unless it has no more than chaos needs.
  const bool exact = !incumbent_.empty() && incumbent_.dither == 0 && incumbent_.fit.exact();
  const bool minimal = incumbent_.fit.model().order <= kLeastChaoticOrder;
  const double decay = !exact ? kInexactDecay : minimal ? kMinimalDecay : kExactDecay;
  search_share_ = decay * (best() < before - kSearchGain ? 1 : search_share_);
}

void Dynamics::Serve(const StateSpaceFit& fit) {
  serving_ = fit.model();
  for (double& weight : std::span(serving_.weights).first(serving_.order * serving_.features()))
    weight /= stride_;
  serving_.process_noise /= stride_;
  if (serving_.substeps > 0) serving_.substeps = (serving_.substeps + stride_ - 1) / stride_;
}

void Dynamics::Track(double value, std::span<double> memory) const {
  assert(memory.size() == memory_size());
  numerics::UpdateBelief(serving_, standard_.From(value), memory);
}

size_t Dynamics::Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const {
  const size_t answered = numerics::RunFree(serving_, memory, kServedBound, out.values, out.spreads);
  const double widening = 1 + kWeightUncertainty * serving_.weights.size() / (table.target.size() + 1);
  for (size_t lead = 0; lead < answered; ++lead) {
    const double deviation = widening * out.spreads[lead];
    out.values[lead] = standard_.To(out.values[lead]);
    out.spreads[lead] =
        kSpreadPerDeviation * standard_.scale * deviation / std::sqrt(1 + deviation * deviation);
  }
  return answered;
}

bool Dynamics::Continues(const Model& earlier) const {
  return std::abs(incumbent_.free_run_loss - static_cast<const Dynamics&>(earlier).incumbent_.free_run_loss) <
         kSameModelLoss;
}

void Dynamics::Transfer(Archive& archive) {
  archive(1, standard_)(2, stride_)(3, search_)(4, search_share_)(5, evidence_)(6, incumbent_);
  archive.Require(stride_ > 0 && stride_ < kMostSavedStride && search_share_ >= 0 && search_share_ <= 1 &&
                      evidence_ >= 0 && evidence_ <= 1,
                  "a dynamics model is invalid");
  if (archive.loading()) Serve(incumbent_.fit);
}

}  // namespace takens
