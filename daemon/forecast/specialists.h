#pragma once

#include <span>

#include "forecast/lead_groups.h"
#include "forecast/panel.h"

namespace takens {

// Watches the models of deterministic dynamics, which can be better than the rest by orders of magnitude.
// Averaging such a model with others only spoils it, and a mean of diverging trajectories is not a
// trajectory. So once one clearly leads at some group of leads it takes all the weight there, and at longer
// leads until it falls behind.
class Specialists {
 public:
  Specialists(std::span<const ModelKind> kinds, size_t horizon);

  // The model among the bit mask that should forecast this group alone, if any.
  std::optional<size_t> Leader(size_t group, uint32_t mask) const;

  void Learn(const Panel& panel, const Outcomes& outcomes);
  void Refresh();
  void Forget(size_t model);

  void Transfer(Archive& archive);

 private:
  // One specialist at one group of leads.
  struct Standing {
    PerModel errors = {};  // Every model's, as fading sums over the outcomes that this one answered.
    double evidence = 0;
    bool leads = false;
    // Its own error and the previous specialist's, over the outcomes that both answered.
    std::array<double, 2> duel = {};
    double edge = 0;  // The logarithm of their ratio, here and at shorter leads; positive in its favour.

    void Transfer(Archive& archive) { archive(errors, evidence, leads, duel, edge); }
  };

  size_t At(size_t model, size_t group) const { return (model - first_) * groups_.size() + group; }

  size_t first_;  // The specialists end the catalogue.
  size_t models_;
  LeadGroups groups_;
  std::vector<Standing> standings_;
};

}  // namespace takens
