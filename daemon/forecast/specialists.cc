#include "forecast/specialists.h"

#include <cmath>

namespace takens {

Specialists::Specialists(std::span<const ModelKind> kinds, size_t horizon)
    : first_(std::ranges::find(kinds, Role::kSpecialist, &ModelKind::role) - kinds.begin()),
      models_(kinds.size()),
      groups_(horizon),
      standings_((models_ - first_) * groups_.size()) {}

std::optional<size_t> Specialists::Leader(size_t group, uint32_t mask) const {
  std::optional<size_t> leader;
  for (size_t model = first_; model < models_; ++model) {
    const Standing& standing = standings_[At(model, group)];
    if (standing.leads && (mask >> model & 1) != 0 && (!leader || standing.edge >= 0)) leader = model;
  }
  return leader;
}

void Specialists::Learn(const Panel& panel, const Outcomes& outcomes) {
  for (size_t model = first_; model < models_; ++model) {
    const size_t answered = std::min<size_t>(outcomes.end, panel.vouched[model]);
    if (answered <= outcomes.first) continue;
    groups_.Split(outcomes.first, answered, [&](size_t group, size_t first, size_t end) {
      Standing& standing = standings_[At(model, group)];
      const double share = 1.0 / groups_.width(group);
      const double keep = 1 - share / 48.0;
      for (size_t lead = first; lead < end; ++lead) {
        if (std::isnan(outcomes.at(lead))) continue;
        // A model that did not answer is booked as only just beaten, so it can soon overturn that.
        const auto error = [&](size_t m) { return std::abs(panel.row(m)[lead] - outcomes.at(lead)); };
        for (size_t m = 0; m <= model; ++m) {
          const double booked = lead < panel.vouched[m] ? error(m) : 2.1 * error(model);
          standing.errors[m] = keep * standing.errors[m] + share * booked;
        }
        standing.evidence = keep * standing.evidence + share;
        for (size_t i = 0; i < 2 && model > first_ && lead < panel.vouched[model - 1]; ++i) {
          standing.duel[i] = keep * standing.duel[i] + share * error(model - i);
        }
      }
    });
  }
}

void Specialists::Refresh() {
  for (size_t model = first_; model < models_; ++model) {
    Standing before;
    for (size_t group = 0; group < groups_.size(); ++group) {
      Standing& standing = standings_[At(model, group)];
      const std::span<const double> errors = standing.errors;
      if (standing.evidence >= 2) {
        // Among few outcomes, one of the many rivals is often lucky.
        const double bar = before.leads ? 0.85 + 2.0 / standing.evidence : 0.5;
        standing.leads = errors[model] < bar * std::ranges::min(errors.first(first_));
      } else if (group > 0) {
        standing.leads = standing.leads || before.leads;
      }
      const auto [own, rival] = standing.duel;
      standing.edge = 0.5 * before.edge + std::log((rival + 1e-200) / (own + 1e-200));
      before = standing;
    }
  }
}

void Specialists::Forget(size_t model) {
  for (size_t group = 0; model >= first_ && group < groups_.size(); ++group) {
    Standing& standing = standings_[At(model, group)];
    standing.errors = {};
    standing.evidence = 0;
    standings_[At(models_ - 1, group)].duel = {};
  }
}

void Specialists::Transfer(Archive& archive) {
  archive(standings_);
  archive.Require(standings_.size() == (models_ - first_) * groups_.size(),
                  "the blend does not match the horizon");
}

}  // namespace takens
