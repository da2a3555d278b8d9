#include "forecast/verification.h"

#include <cassert>
#include <cmath>
#include <numeric>

#include "forecast/model_axis.h"

namespace takens {
namespace {

// All tuned.
constexpr uint64_t kOriginsToMature = 192;
constexpr uint64_t kOriginsPerCalibration = 2;  // Once mature, these are refreshed only so often.
constexpr uint64_t kOriginsPerSkill = 4;
constexpr size_t kMostSpares = 2;
constexpr double kWeightsKeptAtBreak = 0.25;  // The share of the evidence that outlives it.
constexpr double kBandsKeptAtRestart = 0.1;

}  // namespace

Verification::Verification(const ForecastOptions& options)
    : kinds_(options.kinds()),
      horizon_(options.horizon),
      blend_(kinds_, horizon_, options.additive),
      calibration_(options.levels, horizon_),
      skill_(kinds_, horizon_),
      paths_(horizon_) {}

bool Verification::mature() const { return origins_ >= kOriginsToMature; }

void Verification::AddPending(uint64_t origin, const EnsembleForecast& forecast, Purpose purpose) {
  assert(forecast.leads <= horizon_ && forecast.answered.size() == kinds_.size());
  if (spare_.empty()) spare_.emplace_back();
  Pending& pending = pending_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  pending.origin = origin;
  pending.purpose = purpose;
  pending.scored = 0;
  pending.forecast = forecast;
  pending.factors = calibration_.factors();
  origins_ += purpose == Purpose::kWeights ? 0 : 1;
}

bool Verification::Score(const Table& table, ModelSet present, uint64_t age, double spacing) {
  const bool was_changing = detector_.active();
  bool weighed = false;
  for (auto pending = pending_.begin(); pending != pending_.end();) {
    const EnsembleForecast& forecast = pending->forecast;
    const bool for_bands = pending->purpose != Purpose::kWeights;
    const size_t arrived = std::min<uint64_t>(table.end - pending->origin, forecast.leads);
    if (arrived > pending->scored) {
      const Outcomes outcomes{table, pending->origin, pending->scored, arrived};
      if (pending->purpose != Purpose::kBands) {
        blend_.set_age(age);
        blend_.Learn(forecast, outcomes);
        weighed = true;
      }
      if (for_bands) {
        calibration_.Learn(forecast, pending->factors, outcomes);
        if (pending->scored == 0) WatchForChange(forecast, outcomes);
        skill_.Learn(forecast, outcomes);
      }
      pending->scored = arrived;
    }
    if (pending->scored < forecast.leads) {
      ++pending;
      continue;
    }
    if (for_bands && forecast.leads == horizon_ && paths_.Wants(pending->origin)) KeepPath(*pending, table);
    if (spare_.size() < kMostSpares) spare_.push_back(std::move(*pending));
    pending = pending_.erase(pending);
  }
  if (weighed) blend_.Reweigh(present);
  if (!mature() || origins_ % kOriginsPerCalibration == 0)
    calibration_.Refresh([this](size_t group) { return blend_.RelianceOnPrior(group); });
  if (!mature() || origins_ % kOriginsPerSkill == 1) skill_.Refresh(spacing);
  return detector_.active() && !was_changing;
}

// One forecast's errors rise and fall together, so they count as one, in units of the usual error at their
// leads.
void Verification::WatchForChange(const EnsembleForecast& forecast, const Outcomes& outcomes) {
  double error = 0;
  double usual = 0;
  for (size_t lead = outcomes.first; lead < outcomes.end; ++lead) {
    if (std::isnan(outcomes.at(lead))) continue;
    error += std::abs(outcomes.at(lead) - forecast.blended[lead]);
    usual += skill_.MeanError(lead);
  }
  if (usual > 0) detector_.Note(error / usual, /*resolution=*/1);
}

void Verification::KeepPath(const Pending& pending, const Table& table) {
  thread_local std::vector<double> errors;
  errors.resize(horizon_);
  calibration_.WriteScales(pending.forecast, pending.factors, errors);
  const double expected = std::reduce(errors.begin(), errors.end());
  const Outcomes outcomes{table, pending.origin, 0, horizon_};
  for (size_t lead = 0; lead < horizon_; ++lead) {
    const double error = outcomes.at(lead) - pending.forecast.blended[lead];
    // Until the signal has moved, no error is expected, so there is no unit to measure one in.
    const double scale = errors[lead] * pending.forecast.SideFactor(lead, error);
    errors[lead] = scale > kTiny ? error / scale : NAN;
  }
  paths_.Add(pending.origin, errors, expected);
}

void Verification::ResetScores(size_t model) {
  blend_.ResetScores(model);
  for (Pending& pending : pending_) pending.forecast.answered[model] = 0;
}

void Verification::NoteBreak() {
  blend_.Discount(kWeightsKeptAtBreak);
  for (Pending& pending : pending_) {
    for (size_t m = 0; m < kinds_.size(); ++m) {
      if (!kinds_[m].traits.naive && !kinds_[m].traits.prior) pending.forecast.answered[m] = 0;
    }
  }
}

void Verification::Restart() {
  blend_.Discount(0);
  for (size_t model = 0; model < kinds_.size(); ++model) blend_.ResetScores(model);
  calibration_.Discount(kBandsKeptAtRestart);
  skill_ = SkillScore(kinds_, horizon_);
  origins_ = 0;
  DropPending();
}

void Verification::Transfer(Archive& archive) {
  const ModelAxis axis(archive, 1, kinds_);
  archive(2, blend_)(3, calibration_)(4, skill_)(5, paths_)(6, pending_)(7, origins_)(8, detector_);
  for (Pending& pending : pending_) {
    EnsembleForecast& forecast = pending.forecast;
    archive.Require(forecast.leads <= horizon_ && forecast.blended.size() == forecast.leads &&
                        forecast.spread.size() == forecast.leads &&
                        pending.factors.size() == calibration_.factors().size(),
                    "a pending forecast does not match the settings");
    axis.Reindex(forecast.answered, 1, 1);
    axis.Reindex(forecast.values, 1, forecast.leads);
  }
}

}  // namespace takens
