#include "forecast/skill_score.h"

#include <cmath>

#include "forecast/model_axis.h"

namespace takens {
namespace {

constexpr double kStandardErrors = 2;  // Derived: a one-sided test at about 2.5%.
// The rest are tuned.
constexpr double kSkillMemory = 256;  // In origins.
constexpr double kLeastSkill = 0.02;  // That is worth having, as a share of the error.
constexpr double kMostOverlap = 4;    // Forecasts that overlap share their luck, which inflates the variance.
constexpr double kFewestAtLead = 4;   // Outcomes needed at a lead itself,
constexpr double kFewestSmoothed = 8;  // and with those before it.
// Leads beyond so many are smoothed with those before them, so that one unlucky lead does not end the run.
constexpr double kUnsmoothedLeads = 4;
constexpr double kLeastOwnShare = 0.15;

}  // namespace

SkillScore::SkillScore(ModelKinds kinds, size_t horizon) : kinds_(kinds), counts_(horizon), errors_(horizon) {
  for (size_t m = 0; m < kinds.size(); ++m) {
    if (kinds[m].traits.naive) naive_.push_back(m);
  }
  squared_gains_ = gains_ = std::vector<double>(horizon * naive_.size());
}

void SkillScore::Learn(const EnsembleForecast& forecast, const Outcomes& outcomes) {
  constexpr double kKeep = 1 - 1 / kSkillMemory;
  const size_t fallback = FindModel(kinds_, &ModelTraits::fallback);
  for (size_t lead = outcomes.first; lead < outcomes.end; ++lead) {
    const double outcome = outcomes.at(lead);
    if (std::isnan(outcome)) continue;
    const double error = std::abs(forecast.blended[lead] - outcome);
    counts_[lead] = kKeep * counts_[lead] + 1;
    errors_[lead] = kKeep * errors_[lead] + error;
    for (size_t at = lead * naive_.size(); const size_t m : naive_) {
      const double gain =
          std::abs(forecast.row(lead < forecast.answered[m] ? m : fallback)[lead] - outcome) - error;
      gains_[at] = kKeep * gains_[at] + gain;
      squared_gains_[at] = kKeep * kKeep * squared_gains_[at] + gain * gain;
      ++at;
    }
  }
}

// The test of Diebold and Mariano (1995), against each naive model.
void SkillScore::Refresh(double spacing) {
  double count = 0;
  double error = 0;
  PerModel gains = {};
  PerModel squares = {};
  const auto skilful = [&](size_t lead) {
    const double share = std::clamp(kUnsmoothedLeads / (lead + 1), kLeastOwnShare, 1.0);
    const auto smooth = [&](double& smoothed, double own) { return smoothed += share * (own - smoothed); };
    smooth(error, errors_[lead]);
    if (smooth(count, counts_[lead]) < kFewestSmoothed || counts_[lead] < kFewestAtLead) return false;
    const double overlap = std::clamp(lead / (2 * spacing), 1.0, kMostOverlap);
    for (size_t i = 0; i < naive_.size(); ++i) {
      const double gain = smooth(gains[i], gains_[lead * naive_.size() + i]);
      const double square = smooth(squares[i], squared_gains_[lead * naive_.size() + i]);
      const double variance = std::max(square - gain * gain / (2 * count), 0.0);
      if (gain <= kLeastSkill * error ||
          gain * gain <= kStandardErrors * kStandardErrors * overlap * variance)
        return false;
    }
    return true;
  };
  skilful_steps_ = 0;
  while (skilful_steps_ < std::ssize(counts_) && skilful(skilful_steps_)) ++skilful_steps_;
}

void SkillScore::Report(Accuracy& accuracy) const {
  accuracy.skilful_steps = skilful_steps_;
  for (size_t lead = 0; lead < counts_.size() && counts_[lead] > 0; ++lead) {
    const double least_gain =
        std::ranges::min(std::span(gains_).subspan(lead * naive_.size(), naive_.size()));
    accuracy.error.push_back(MeanError(lead));
    accuracy.naive_error.push_back(std::max(0.0, errors_[lead] + least_gain) / counts_[lead]);
  }
}

void SkillScore::Transfer(Archive& archive) {
  const ModelAxis axis(archive, 1, kinds_, &ModelTraits::naive);
  archive(2, std::span(counts_))(3, std::span(errors_))(4, gains_)(5, squared_gains_)(6, skilful_steps_);
  axis.Reindex(gains_, counts_.size(), 1);
  axis.Reindex(squared_gains_, counts_.size(), 1);
  // A new yardstick starts as the fallback, which has stood in for it so far.
  const size_t fallback =
      std::ranges::find(naive_, FindModel(kinds_, &ModelTraits::fallback)) - naive_.begin();
  for (size_t i = 0; i < naive_.size(); ++i) {
    for (size_t row = 0; axis.IsNew(i) && row < gains_.size(); row += naive_.size()) {
      gains_[row + i] = gains_[row + fallback];
      squared_gains_[row + i] = squared_gains_[row + fallback];
    }
  }
  archive.Require(skilful_steps_ >= 0 && skilful_steps_ <= std::ssize(counts_),
                  "the skill does not match the horizon");
}

}  // namespace takens
