#include "models/dynamics.h"

#include "archive/archive.h"

namespace takens {
namespace {

constexpr double kLeastWork = 1.2e9;

// Standardised, with NaN wherever nothing was observed.
std::vector<double> Measurements(const Series& series, const Standard& standard, size_t stride) {
  std::vector<double> values(std::min<size_t>(series.size() / stride, 16384));
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = standard.From(series.Target(series.size() - 1 - (values.size() - 1 - i) * stride));
  }
  return values;
}

}  // namespace

Fit Dynamics::Train(const FitRequest& request) {
  const Series& series = request.series;
  if (series.constant() || series.observed() < 256) return nullptr;
  const Determinism& test = request.determinism();
  const auto* earlier = request.Earlier<Dynamics>();
  const bool resume = earlier && earlier->standard_.Suits(series.standard());
  if (!resume && !test.promising) return nullptr;

  auto model = resume ? std::make_unique<Dynamics>(*earlier) : std::make_unique<Dynamics>();
  if (!resume) {
    model->standard_ = series.standard();
    model->stride_ = std::clamp<size_t>(test.time / 10.0, 1, 1 + series.size() / 512);
  }
  numerics::Random random(request.seed);
  const double time = test.time / model->stride_;
  const std::vector<double> values = Measurements(series, model->standard_, model->stride_);
  const std::vector<double> recent =
      Dithered(std::span(values).last(std::min<size_t>(values.size(), 800)), kSearchDither, random.Next());
  if (!resume) {
    Budget trial{kLeastWork, request.proceed};
    model->Explore(recent, time, random, trial);
    if (model->search_.best() == nullptr) return nullptr;
    model->Serve(*model->search_.best());
  }

  // Work follows the evidence of determinism: how far the model has lately beaten a linear one, or how
  // nearly free of noise the signal is, which counts for less as time passes without success.
  const double standing = MeanError(*model, series, test.origins, test.leads) / (test.linear_error + 1e-200);
  const double evidence =
      std::max(std::pow(0.3 / standing, 2),
               std::min(test.nonlinear ? 0.45 : std::pow(0.015 / test.roughness, 2), 2500.0 / values.size()));
  model->promise_ = std::lerp(model->promise_, std::min(evidence, 1.0), resume ? 0.4 : 1);
  if (!resume && model->promise_ < 0.15) return nullptr;
  if (standing > 0.5) model->curiosity_ = 1;
  const double full_work = 3.6e6 * std::clamp<size_t>(values.size(), 2400, 12000);
  const double work = std::max(model->promise_ * model->promise_ * full_work, kLeastWork);
  const double share = std::clamp(1500.0 / values.size(), 0.35, 0.75);
  Budget exploring{share * work, request.proceed};
  model->Explore(recent, time, random, exploring);
  const StateSpaceFit* best = model->search_.best();
  if (best == nullptr) return nullptr;
  Budget polishing{model->champion_.zeal * (1 - share) * work, request.proceed};
  model->champion_ = Polish(std::move(model->champion_), {*best}, values, time, random, polishing);
  model->Serve(model->champion_.fit);
  return model;
}

void Dynamics::Explore(std::span<const double> values, double time, numerics::Random& random,
                       Budget& budget) {
  const auto best = [&] { return search_.best() ? search_.best()->score() : INFINITY; };
  const double stale = best();
  const double whole = budget.left;
  search_.Resume(values, budget);
  const double before = best();
  if (before > stale + 0.4) curiosity_ = 1;
  while (budget.left > (1 - curiosity_) * whole) search_.Breed(values, time, random, budget);

  // An exact model may still have coordinates to spare, unless it has no more than chaos needs.
  const bool exact = !champion_.empty() && champion_.dither == 0 && champion_.fit.exact();
  const double patience = !exact ? 0.9 : champion_.fit.model().order <= 3 ? 0.3 : 0.7;
  curiosity_ = patience * (best() < before - 0.05 ? 1 : curiosity_);
}

void Dynamics::Serve(const StateSpaceFit& fit) {
  serving_ = fit.model();
  for (double& weight : std::span(serving_.weights).first(serving_.order * serving_.features()))
    weight /= stride_;
  serving_.process_noise /= stride_;
  if (serving_.substeps > 0) serving_.substeps = (serving_.substeps + stride_ - 1) / stride_;
}

void Dynamics::Track(double value, std::span<double> memory) const {
  numerics::UpdateBelief(serving_, standard_.From(value), memory);
}

size_t Dynamics::Forecast(const Table& /*table*/, std::span<const double> memory, Outlook out) const {
  const size_t answered = numerics::RunFree(serving_, memory, 4.0, out.values, out.spreads);
  for (size_t lead = 0; lead < answered; ++lead) {
    out.values[lead] = standard_.To(out.values[lead]);
    out.spreads[lead] =
        0.65 * standard_.scale * out.spreads[lead] / std::sqrt(1 + out.spreads[lead] * out.spreads[lead]);
  }
  return answered;
}

bool Dynamics::Continues(const Model& earlier) const {
  return std::abs(champion_.free_run_loss - static_cast<const Dynamics&>(earlier).champion_.free_run_loss) <
         0.5;
}

void Dynamics::Transfer(Archive& archive) {
  archive(1, standard_)(2, stride_)(3, search_)(4, curiosity_)(5, promise_)(6, champion_);
  archive.Require(stride_ > 0 && stride_ < (1U << 20) && curiosity_ >= 0 && curiosity_ <= 1 &&
                      promise_ >= 0 && promise_ <= 1,
                  "a dynamics model is invalid");
  if (archive.loading()) Serve(champion_.fit);
}

}  // namespace takens
