#include "numerics/prior/present.h"

#include <algorithm>
#include <cassert>

#include "numerics/linear_prediction.h"

namespace takens::numerics::prior {
namespace {

// All tuned, and in deviations of the context.
constexpr float kMostError = 1.5F;
constexpr float kLeastUnit = 0.005F;
constexpr float kVolatilityShare = 0.25F;
constexpr int kShownChanges = 12;
constexpr int kShortLead = 2;
constexpr double kLargestValue = 1e12;  // Derived: its square is still a float.

}  // namespace

Present::Present(const Background& background, std::span<const double> values, int age)
    : background_(background) {
  const double per_unit = 1 / background.scale;
  const int known = std::min(kMostOrder, static_cast<int>(values.size()));
  auto past = Eigen::Array<double, kMostOrder, 1>::Map(runs_[0].data());
  past.head(kMostOrder - known).setConstant(values.front());
  past.tail(known) = Eigen::ArrayXd::Map(values.last(known).data(), known);
  past = ((past - background.mean) * per_unit).max(-kLargestValue).min(kLargestValue);
  std::copy_n(runs_[0].begin(), kMostOrder, runs_[1].begin());
  recent_ = past.tail<kRecent>().reverse().cast<float>();

  const float latest = recent_[0];
  const Floats<kShownChanges> changes = recent_.segment<kShownChanges>(1) - recent_.head<kShownChanges>();
  volatility_ = changes.head<kRecent / 2>().abs().mean();
  unit_ = UnitsFrom(0)[kShortLead];
  levels_ << latest, recent_.head<kRecent / 4>().mean(), recent_.mean(), background.medians[0],
      background.medians[1];
  levels_ -= latest;
  const float quarter = (background.highest - background.lowest) / 4;
  features_ << Squash(2 / unit_ * changes), Squash(levels_.tail<kLevels - 1>() / unit_),
      Squash(levels_.tail<kLevels - 2>()), Squash(latest), Squash((latest - background.lowest) / quarter) - 1,
      Squash((background.highest - latest) / quarter) - 1, 4.0F * static_cast<float>(age) / kMostAge,
      Squash(4 * volatility_ / unit_ - 2), 2 * LogSize(unit_),
      changes[0] == 0 && changes[1] == 0 ? 1.0F : 0.0F;
}

Floats<kBlock> Present::UnitsFrom(int lead) const {
  const auto errors = [&](int predictor) {
    return Floats<kBlock>::Map(&background_.predictors[predictor].errors[lead]);
  };
  return (errors(0) * errors(1)).sqrt().min(kMostError) + kVolatilityShare * volatility_ + kLeastUnit;
}

Present::Leads Present::NextLeads() {
  Leads leads;
  leads.units = UnitsFrom(lead_);
  const float latest = recent_[0];
  const float range = background_.highest - background_.lowest;
  for (int p = 0; p < 2; ++p) {
    static constexpr std::array<double, kBlock> kNoDrive = {};
    auto& run = runs_[p];
    assert(background_.predictors[p].weights.size() <= kMostOrder);
    IterateTaps(background_.predictors[p].weights, 1, kNoDrive, run.data(), kMostOrder);
    leads.baselines.col(p) = Eigen::Array<double, kBlock, 1>::Map(&run[kMostOrder])
                                 .cast<float>()
                                 .max(std::min(background_.lowest, latest) - range)
                                 .min(std::max(background_.highest, latest) + range) -
                             latest;
    std::shift_left(run.begin(), run.end(), kBlock);
  }
  for (int i = 0; i < kLevels; ++i) leads.baselines.col(2 + i) = levels_[i];

  const Floats<kBlock> steps = kRamp + static_cast<float>(lead_ + 1);
  const Floats<kBlock> log_steps = steps.log();
  const auto own = Floats<kBlock>::Map(&background_.predictors[0].errors[lead_]);
  const auto other = Floats<kBlock>::Map(&background_.predictors[1].errors[lead_]);
  auto& features = leads.features;
  for (int p = 0; p < 2; ++p) features.col(p) = Squash(leads.baselines.col(p) / leads.units);
  features.col(2) = (0.7F * log_steps - 2).min(kSquashLimit);
  features.col(3) = 2 * LogSize(leads.units);
  features.col(4) = Squash(log_steps - std::log(background_.period) + 1);
  features.col(5) = 4 * own / (own + other + kLeastVariance * kLeastVariance) - 2;
  features.col(6) = 3 / (steps + 1);
  features.col(7) = 3 * steps / (steps + static_cast<float>(background_.size)) - 0.5F;
  lead_ += kBlock;
  return leads;
}

}  // namespace takens::numerics::prior
