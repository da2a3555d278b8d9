#include "forecast/specialist_selector.h"

#include <cmath>

#include "forecast/model_axis.h"

namespace takens {
namespace {

// All tuned. Errors are compared with those of the best model that is no specialist.
constexpr double kSpecialistMemory = 48;  // In origins.
// A pair of specialists remembers so many more for each lead, since long forecasts overlap and share their
// luck.
constexpr double kPairMemoryPerLead = 3;
constexpr double kFewestOrigins = 2;
constexpr double kErrorToTakeLead = 0.5;
constexpr double kErrorToKeepLead = 0.85;  // From the group before,
constexpr double kLuckOfRivals = 2;     // plus this over the origins, since among few a rival is often lucky.
constexpr double kOriginsToTrust = 16;  // With so many, a group's own outcomes count half.
constexpr double kLogGainKept = 0.5;    // Of the group before, as a first guess.
constexpr double kMostErrorRatio = 20;  // One outcome's ratio of errors counts up to this, either way.
// Booked to a model that did not answer. It is only just beaten, so it can soon overturn that.
constexpr double kAbsentRivalError = 2.1;

}  // namespace

SpecialistSelector::SpecialistSelector(ModelKinds kinds, size_t horizon) : kinds_(kinds), groups_(horizon) {
  for (size_t m = 0; m < kinds.size(); ++m) {
    if (kinds[m].traits.specialist) specialists_.push_back(m);
  }
  evidence_.resize(specialists_.size() * groups_.size());
  paired_errors_.resize(evidence_.size() * specialists_.size());
  paired_evidence_.resize(paired_errors_.size());
  log_gains_.resize(evidence_.size());
  leads_.resize(evidence_.size());
  errors_.resize(evidence_.size() * kinds.size());
}

std::optional<size_t> SpecialistSelector::Leader(size_t group, ModelSet answering) const {
  std::optional<size_t> leader;
  for (size_t s = 0; s < specialists_.size(); ++s) {
    if (leads_[Row(s, group)] != 0 && answering[specialists_[s]] && !(leader && Beats(*leader, s, group)))
      leader = s;
  }
  if (!leader) return std::nullopt;
  // One that beats the leader must beat the ordinary models too, but by no margin.
  for (size_t s = 0; s < specialists_.size(); ++s) {
    const size_t row = Row(s, group);
    if (leads_[row] == 0 && evidence_[row] >= kFewestOrigins && answering[specialists_[s]] &&
        Error(row, specialists_[s]) < Error(row, BestOrdinary(row)) && Beats(s, *leader, group))
      leader = s;
  }
  return specialists_[*leader];
}

// By the difference of their errors, here and at shorter leads, since a forecast that changes hands along the
// way goes astray as soon as either model does. A ratio would let digits at the first leads outweigh a run
// that is soon lost.
bool SpecialistSelector::Beats(size_t specialist, size_t rival, size_t group) const {
  double edge = 0;
  for (size_t at = 0; at <= group; ++at) {
    const double origins = paired_evidence_[Pair(specialist, rival, at)];
    edge += (paired_errors_[Pair(rival, specialist, at)] - paired_errors_[Pair(specialist, rival, at)]) /
            (origins + kOriginsToTrust);
  }
  return edge > 0;
}

size_t SpecialistSelector::BestOrdinary(size_t row) const {
  size_t best = kinds_.size();
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (!kinds_[m].traits.specialist && (best == kinds_.size() || Error(row, m) < Error(row, best))) best = m;
  }
  return best;
}

void SpecialistSelector::Learn(const EnsembleForecast& forecast, const Outcomes& outcomes) {
  for (size_t s = 0; s < specialists_.size(); ++s) {
    const size_t model = specialists_[s];
    const size_t answered = std::min<size_t>(outcomes.end, forecast.answered[model]);
    groups_.Split(outcomes.first, answered, [&](size_t group, size_t first, size_t end) {
      const size_t row = Row(s, group);
      const double share = 1.0 / groups_.width(group);
      const double keep = 1 - share / kSpecialistMemory;
      const double pair_keep =
          1 - share / (kSpecialistMemory + kPairMemoryPerLead * LeadGroups::first(group));
      const size_t ordinary = BestOrdinary(row);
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
          if (rival == s || lead >= forecast.answered[specialists_[rival]]) continue;
          const size_t pair = Pair(s, rival, group);
          paired_errors_[pair] = pair_keep * paired_errors_[pair] + share * error(model);
          paired_evidence_[pair] = pair_keep * paired_evidence_[pair] + share;
        }
        const double gain =
            lead < forecast.answered[ordinary] ? (error(ordinary) + kTiny) / (error(model) + kTiny) : 1;
        log_gains_[row] =
            keep * log_gains_[row] + share * std::log(std::clamp(gain, 1 / kMostErrorRatio, kMostErrorRatio));
        evidence_[row] = keep * evidence_[row] + share;
      }
    });
  }
}

void SpecialistSelector::Refresh() {
  for (size_t s = 0; s < specialists_.size(); ++s) {
    double log_gain = 0;
    for (size_t group = 0; group < groups_.size(); ++group) {
      const size_t row = Row(s, group);
      const bool led_before = group > 0 && leads_[row - 1] != 0;
      if (evidence_[row] < kFewestOrigins) {
        if (led_before) leads_[row] = 1;
        continue;
      }
      log_gain =
          (log_gains_[row] + kOriginsToTrust * kLogGainKept * log_gain) / (evidence_[row] + kOriginsToTrust);
      const double bar = led_before ? kErrorToKeepLead + kLuckOfRivals / evidence_[row] : kErrorToTakeLead;
      const bool errs_less = Error(row, specialists_[s]) < bar * Error(row, BestOrdinary(row));
      // Once some runs are lost, their errors hide how close the others still are.
      leads_[row] = errs_less || (led_before && log_gain > 0) ? 1 : 0;
    }
  }
}

void SpecialistSelector::ResetScores(size_t model) {
  const size_t s = std::ranges::find(specialists_, model) - specialists_.begin();
  if (s == specialists_.size()) return;
  std::fill_n(&errors_[Row(s, 0) * kinds_.size()], groups_.size() * kinds_.size(), 0);
  for (size_t group = 0; group < groups_.size(); ++group) {
    for (size_t rival = 0; rival < specialists_.size(); ++rival) {
      for (const size_t pair : {Pair(s, rival, group), Pair(rival, s, group)})
        paired_errors_[pair] = paired_evidence_[pair] = 0;
    }
  }
  std::fill_n(&log_gains_[Row(s, 0)], groups_.size(), 0);
  std::fill_n(&evidence_[Row(s, 0)], groups_.size(), 0);
}

void SpecialistSelector::Transfer(Archive& archive) {
  const ModelAxis specialists(archive, 1, kinds_, &ModelTraits::specialist);
  const ModelAxis models(archive, 2, kinds_);
  archive(3, errors_)(4, evidence_)(5, leads_)(6, paired_errors_)(7, log_gains_)(8, paired_evidence_);
  if (!archive.loading()) return;
  // Earlier versions kept neither.
  if (!archive.Has(7)) log_gains_.assign(evidence_.size(), 0);
  if (!archive.Has(8)) {
    paired_evidence_.clear();
    for (const double origins : evidence_)
      paired_evidence_.insert(paired_evidence_.end(), specialists.saved_size(), origins);
  }
  specialists.Reindex(log_gains_, 1, groups_.size());
  models.Reindex(errors_, specialists.saved_size() * groups_.size(), 1);
  specialists.Reindex(errors_, 1, groups_.size() * kinds_.size());
  for (std::vector<double>* sums : {&paired_errors_, &paired_evidence_}) {
    specialists.Reindex(*sums, specialists.saved_size() * groups_.size(), 1);
    specialists.Reindex(*sums, 1, groups_.size() * specialists_.size());
  }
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
