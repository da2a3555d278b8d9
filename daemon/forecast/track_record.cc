#include "forecast/track_record.h"

#include <cmath>

namespace takens {
namespace {

constexpr double kOriginsRemembered = 256;

}  // namespace

void TrackRecord::Lead::Fade(double factor) {
  count *= factor;
  error *= factor;
  for (double& gain : gains) gain *= factor;
  for (double& square : squared_gains) square *= factor * factor;
}

void TrackRecord::Lead::MoveTowards(const Lead& other, double share) {
  count += share * (other.count - count);
  error += share * (other.error - error);
  for (size_t m = 0; m < kNaiveModels; ++m) {
    gains[m] += share * (other.gains[m] - gains[m]);
    squared_gains[m] += share * (other.squared_gains[m] - squared_gains[m]);
  }
}

void TrackRecord::Learn(const Panel& panel, const Outcomes& outcomes) {
  for (size_t index = outcomes.first; index < outcomes.end; ++index) {
    const double outcome = outcomes.at(index);
    if (std::isnan(outcome)) continue;
    Lead& lead = leads_[index];
    lead.Fade(1 - 1 / kOriginsRemembered);
    const double error = std::abs(panel.blended[index] - outcome);
    ++lead.count;
    lead.error += error;
    for (size_t m = 0; m < kNaiveModels; ++m) {
      const double gain = std::abs(panel.row(index < panel.vouched[m] ? m : 0)[index] - outcome) - error;
      lead.gains[m] += gain;
      lead.squared_gains[m] += gain * gain;
    }
  }
}

void TrackRecord::Refresh(double spacing) {
  // A one-sided test at about 2.5%, and a margin worth having. Forecasts that overlap share their luck,
  // which inflates the variance of the summed gain.
  constexpr double kThreshold = 2;
  constexpr double kMargin = 0.02;
  // Longer leads are smoothed with those before them, so that one unlucky lead does not end the run.
  Lead lead;
  const auto skilful = [&](size_t index) {
    lead.MoveTowards(leads_[index], std::clamp(4.0 / (index + 1), 0.15, 1.0));
    if (leads_[index].count < 4) return false;
    const double overlap = std::clamp(index / (2 * spacing), 1.0, 4.0);
    for (size_t m = 0; m < kNaiveModels; ++m) {
      const double gain = lead.gains[m];
      const double variance = std::max(lead.squared_gains[m] - gain * gain / (2 * lead.count), 0.0);
      if (lead.count < 8 || gain <= kMargin * lead.error) return false;
      if (gain * gain <= kThreshold * kThreshold * overlap * variance) return false;
    }
    return true;
  };
  skilful_steps_ = 0;
  while (skilful_steps_ < std::ssize(leads_) && skilful(skilful_steps_)) ++skilful_steps_;
}

void TrackRecord::Fade(double factor) {
  for (Lead& lead : leads_) lead.Fade(factor);
}

void TrackRecord::Report(Accuracy& accuracy) const {
  accuracy.skilful_steps = skilful_steps_;
  for (const Lead& lead : leads_) {
    if (!(lead.count > 0)) break;
    accuracy.error.push_back(lead.error / lead.count);
    accuracy.naive_error.push_back(std::max(0.0, lead.error + std::ranges::min(lead.gains)) / lead.count);
  }
}

void TrackRecord::Transfer(Archive& archive) {
  const size_t horizon = leads_.size();
  archive(leads_, skilful_steps_);
  archive.Require(leads_.size() == horizon && skilful_steps_ >= 0 && skilful_steps_ <= std::ssize(leads_),
                  "the track record does not match the horizon");
}

}  // namespace takens
