#include "forecast/specialist_selector.h"

#include <cmath>

#include "forecast/model_axis.h"

namespace takens {
namespace {

// All tuned. Errors are compared with those of the best model that is no specialist.
constexpr double kSpecialistMemory = 48;  // In origins.
constexpr double kFewestOrigins = 2;
constexpr double kErrorToTakeLead = 0.5;
constexpr double kErrorToKeepLead = 0.85;  // From the group before,
constexpr double kLuckOfRivals = 2;     // plus this over the origins, since among few a rival is often lucky.
constexpr double kEdgeKept = 0.8;       // Between two specialists, from the group before.
constexpr double kOriginsToTrust = 16;  // With so many, a group's own edge counts half.
// Booked to a model that did not answer. It is only just beaten, so it can soon overturn that.
constexpr double kAbsentRivalError = 2.1;

}  // namespace

SpecialistSelector::SpecialistSelector(ModelKinds kinds, size_t horizon) : kinds_(kinds), groups_(horizon) {
  for (size_t m = 0; m < kinds.size(); ++m) {
    if (kinds[m].traits.specialist) specialists_.push_back(m);
  }
  evidence_.resize(specialists_.size() * groups_.size());
  duels_.resize(evidence_.size() * specialists_.size());
  leads_.resize(evidence_.size());
  errors_.resize(evidence_.size() * kinds.size());
}

std::optional<size_t> SpecialistSelector::Leader(size_t group, ModelSet answering) const {
  std::optional<size_t> leader;
  for (size_t s = 0; s < specialists_.size(); ++s) {
    if (leads_[Row(s, group)] != 0 && answering[specialists_[s]] && !(leader && Beats(*leader, s, group)))
      leader = s;
  }
  return leader ? std::optional(specialists_[*leader]) : std::nullopt;
}

// By the logarithm of their errors' ratio, here and at shorter leads, where outcomes are less a matter of
// luck. A forecast that changes hands along the way goes astray as soon as either model does.
bool SpecialistSelector::Beats(size_t specialist, size_t rival, size_t group) const {
  const auto error = [&](size_t own, size_t other, size_t at) {
    return duels_[Row(own, at) * specialists_.size() + other] + kTiny;
  };
  double edge = 0;
  for (size_t at = 0; at <= group; ++at) {
    const double origins = std::min(evidence_[Row(specialist, at)], evidence_[Row(rival, at)]);
    const double trust = origins / (origins + kOriginsToTrust);
    edge = kEdgeKept * edge + trust * std::log(error(rival, specialist, at) / error(specialist, rival, at));
  }
  return edge > 0;
}

void SpecialistSelector::Learn(const EnsembleForecast& forecast, const Outcomes& outcomes) {
  for (size_t s = 0; s < specialists_.size(); ++s) {
    const size_t model = specialists_[s];
    const size_t answered = std::min<size_t>(outcomes.end, forecast.answered[model]);
    groups_.Split(outcomes.first, answered, [&](size_t group, size_t first, size_t end) {
      const size_t row = Row(s, group);
      const double share = 1.0 / groups_.width(group);
      const double keep = 1 - share / kSpecialistMemory;
      for (size_t lead = first; lead < end; ++lead) {
        const double outcome = outcomes.at(lead);
        if (std::isnan(outcome)) continue;
        const auto error = [&](size_t m) { return std::abs(forecast.row(m)[lead] - outcome); };
        for (size_t m = 0; m < kinds_.size(); ++m) {
          double& sum = errors_[row * kinds_.size() + m];
          sum = keep * sum +
                share * (lead < forecast.answered[m] ? error(m) : kAbsentRivalError * error(model));
        }
        for (size_t rival = 0; rival < specialists_.size(); ++rival) {
          double& sum = duels_[row * specialists_.size() + rival];
          if (lead < forecast.answered[specialists_[rival]]) sum = keep * sum + share * error(model);
        }
        evidence_[row] = keep * evidence_[row] + share;
      }
    });
  }
}

void SpecialistSelector::Refresh() {
  for (size_t s = 0; s < specialists_.size(); ++s) {
    for (size_t group = 0; group < groups_.size(); ++group) {
      const size_t row = Row(s, group);
      const bool led_before = group > 0 && leads_[row - 1] != 0;
      if (evidence_[row] < kFewestOrigins) {
        if (led_before) leads_[row] = 1;
        continue;
      }
      double best_rival = INFINITY;
      for (size_t m = 0; m < kinds_.size(); ++m) {
        if (!kinds_[m].traits.specialist) best_rival = std::min(best_rival, Error(row, m));
      }
      const double bar = led_before ? kErrorToKeepLead + kLuckOfRivals / evidence_[row] : kErrorToTakeLead;
      leads_[row] = Error(row, specialists_[s]) < bar * best_rival ? 1 : 0;
    }
  }
}

void SpecialistSelector::ResetScores(size_t model) {
  const size_t s = std::ranges::find(specialists_, model) - specialists_.begin();
  if (s == specialists_.size()) return;
  std::fill_n(&errors_[Row(s, 0) * kinds_.size()], groups_.size() * kinds_.size(), 0);
  std::ranges::fill(duels_, 0);
  std::fill_n(&evidence_[Row(s, 0)], groups_.size(), 0);
}

void SpecialistSelector::Transfer(Archive& archive) {
  const ModelAxis specialists(archive, 1, kinds_, &ModelTraits::specialist);
  const ModelAxis models(archive, 2, kinds_);
  archive(3, errors_)(4, evidence_)(5, leads_)(6, duels_);
  if (!archive.loading()) return;
  models.Reindex(errors_, specialists.saved_size() * groups_.size(), 1);
  specialists.Reindex(errors_, 1, groups_.size() * kinds_.size());
  specialists.Reindex(duels_, specialists.saved_size() * groups_.size(), 1);
  specialists.Reindex(duels_, 1, groups_.size() * specialists_.size());
  specialists.Reindex(evidence_, 1, groups_.size());
  specialists.Reindex(leads_, 1, groups_.size());
  // A new model has never answered.
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (!models.IsNew(m)) continue;
    for (size_t row = 0; row < evidence_.size(); ++row) {
      errors_[row * kinds_.size() + m] = kAbsentRivalError * Error(row, specialists_[row / groups_.size()]);
    }
  }
}

}  // namespace takens
