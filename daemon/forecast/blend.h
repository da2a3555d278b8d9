#pragma once

#include <span>

#include "forecast/lead_groups.h"
#include "forecast/panel.h"
#include "forecast/specialists.h"

namespace takens {

// Convex weights over the models for each group of leads, learned from arrived outcomes alone.
//
// With e the models' errors at one outcome and b the blend's, it keeps the fading sum
//
//   C = sum of e e' / (|b| + a little of mean |e|),
//
// and minimises w' C w on the simplex: iteratively reweighted least squares for absolute error. One bad
// forecast adds its whole square, so a failing model is out at once. A model that did not answer is booked
// with a little more than the blend's own error, so a newcomer soon earns weight but is given none.
//
// Small weights are not served: a trace of a poor model would spoil an exact one, and takes time to compute.
class Blend {
 public:
  Blend(std::span<const ModelKind> kinds, size_t horizon, bool squared_error = false);

  // Fills in the panel's blend and difficulty. `spreads` is laid out as the panel's values. Where
  // `favourite` is given and answers, it takes all the weight.
  void Combine(Panel& panel, std::span<const double> spreads, std::optional<size_t> favourite) const;

  void Learn(const Panel& panel, const Outcomes& outcomes);
  // Recomputes the weights among the models in the bit mask.
  void Reweigh(uint32_t present);
  // Replaces a model's record with the blend's, as for a newcomer.
  void Forget(size_t model);
  void Fade(double factor);

  // The model's weight, averaged over the groups.
  double MeanWeight(size_t model) const { return mean_weights_[model]; }

  void Transfer(Archive& archive);

 private:
  std::span<double> Block(std::vector<double>& all, size_t group) const;
  // Improves `weights` among the models in the mask, and leaves them summing to 1.
  void Minimise(size_t group, uint32_t mask, int sweeps, PerModel& weights) const;
  // Drops each weight that is under its least share of the heaviest, and makes the rest sum to 1.
  static void Prune(PerModel& weights, const PerModel& least);
  PerModel Served(size_t group, uint32_t mask, PerModel weights) const;
  PerModel WeightsAmong(size_t group, uint32_t mask) const;
  void UpdateServed();

  std::span<const ModelKind> kinds_;
  size_t models_;
  bool squared_error_;  // Leaves out the reweighting.
  LeadGroups groups_;
  std::vector<double> products_;  // C, for each group.
  std::vector<double> evidence_;  // The fading number of origins behind each C.
  std::vector<double> pooled_;    // Each C, normalised, leaning on the group before it.
  std::vector<PerModel> weights_;
  Specialists specialists_;
  uint32_t present_ = 1;

  // These follow from the rest.
  std::vector<PerModel> served_;
  PerModel mean_weights_ = {};
};

}  // namespace takens
