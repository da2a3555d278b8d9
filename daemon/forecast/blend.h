#pragma once

#include "forecast/prior_reliance.h"
#include "forecast/specialist_selector.h"

namespace takens {

// Convex weights over the models for each group of leads, learned from arrived outcomes alone.
//
// With e the models' errors at one outcome and b the blend's, it keeps the discounted sum
//
//   C = sum of e e' / (|b| + a little of mean |e|),
//
// and minimises w' C w on the simplex (Bates and Granger, 1969), which with this divisor is iteratively
// reweighted least squares for absolute error. One bad forecast adds its whole square, so a failing model is
// out at once. A model that did not answer is booked with a little more than the blend's own error, so a new
// one soon earns weight but is given none.
//
// A young stream's outcomes overlap, and say little. So the others' errors are inflated against the prior's,
// the more the fewer times a lead fits into the stream's age. A model that is far better still wins at once.
// That holds only as far as the prior has been scored: one that has rested is a newcomer like any other.
class Blend {
 public:
  // With `squared_error` the divisor is left out, and the blend aims at the mean. The prior, which forecasts
  // medians, is then a model like any other.
  Blend(ModelKinds kinds, size_t horizon, bool squared_error = false);

  const LeadGroups& groups() const { return groups_; }
  // Past the last model if there is none.
  size_t prior() const { return prior_; }
  // The weights to use where only these models answer. They sum to 1.
  PerModel WeightsAmong(size_t group, ModelSet answering) const;
  // The model's weight in use, averaged over the groups.
  double MeanWeight(size_t model) const { return mean_weights_[model]; }

  PriorReliance RelianceOnPrior(size_t group) const;

  // The steps that the present dynamics have lasted.
  void set_age(uint64_t age) { age_ = age; }
  void Learn(const EnsembleForecast& forecast, const Outcomes& outcomes);
  // Brings the weights up to date with what has been learned.
  void Reweigh(ModelSet present);
  // Replaces a model's scores with those of one that has never answered.
  void ResetScores(size_t model);
  // Past outcomes count for this share of what they did.
  void Discount(double factor);

  void Transfer(Archive& archive);

 private:
  size_t models() const { return kinds_.size(); }
  // The group's lead over the stream's age: about 1 over the number of outcomes that do not overlap.
  double Overlap(size_t group) const;
  // The share of a model's record that comes from its own answers.
  double OwnShare(size_t group, size_t model) const;
  // w' C w, over C's trace.
  double RecordedError(size_t group) const;
  void Pool();
  // What each entry of C's diagonal is multiplied by.
  PerModel Inflations(size_t group, bool beside_prior) const;
  // The share by which w' C w would grow without each model. It is infinite for one that serves alone.
  PerModel Gains(size_t group, std::span<const double> weights) const;
  void Discount(size_t group, double factor);
  void ResetProducts(size_t model);
  void Minimise(size_t group, ModelSet allowed, int sweeps, std::span<double> weights) const;
  // Drops each weight that is under this share of the heaviest, and makes the rest sum to 1.
  void Prune(std::span<double> weights, double least) const;
  void Serve(size_t group, ModelSet answering, std::span<double> weights) const;
  // The served model that falls furthest short of the gain asked of it, if any does.
  std::optional<size_t> LeastWorthServing() const;
  void UpdateServed();

  ModelKinds kinds_;
  size_t prior_;
  bool squared_error_;
  LeadGroups groups_;
  // Each has a part for each group.
  std::vector<double> products_;     // C.
  std::vector<double> evidence_;     // The discounted number of origins behind it.
  std::vector<double> own_squares_;  // The part of C's diagonal that each model's answers added.
  // The largest of each model's latest squared errors, over the sum of all the models'.
  std::vector<double> recent_peaks_;
  std::vector<double> pooled_;  // C, normalised, and leaning on the group before.
  std::vector<double> weights_;
  SpecialistSelector specialists_;
  ModelSet present_;
  uint64_t age_ = 0;
  // These follow from the rest.
  std::vector<double> served_;
  PerModel mean_weights_ = {};
};

}  // namespace takens
