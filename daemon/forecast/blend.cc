#include "forecast/blend.h"

#include <cmath>
#include <utility>

namespace takens {
namespace {

constexpr double kAbsence = 1.04;

}  // namespace

Blend::Blend(std::span<const ModelKind> kinds, size_t horizon, bool squared_error)
    : kinds_(kinds),
      models_(kinds.size()),
      squared_error_(squared_error),
      groups_(horizon),
      products_(groups_.size() * models_ * models_),
      evidence_(groups_.size()),
      pooled_(products_.size()),
      weights_(groups_.size(), PerModel{1}),
      specialists_(kinds, horizon),
      served_(weights_),
      mean_weights_{1} {}

std::span<double> Blend::Block(std::vector<double>& all, size_t group) const {
  return std::span(all).subspan(group * models_ * models_, models_ * models_);
}

void Blend::Learn(const Panel& panel, const Outcomes& outcomes) {
  specialists_.Learn(panel, outcomes);
  groups_.Split(outcomes.first, outcomes.end, [&](size_t group, size_t first, size_t end) {
    std::array<PerModel, kMostModels> sums;
    std::fill_n(sums.begin(), models_, PerModel());
    double arrived = 0;
    const std::span<double> products = Block(products_, group);
    double usual = 0;
    for (size_t m = 0; m < models_; ++m) usual += products[m * models_ + m];
    usual /= evidence_[group] + 1e-9;
    // A wide group is sampled: its leads say nearly the same thing.
    const size_t stride = 1 + groups_.width(group) / 64;
    for (size_t lead = first; lead < end; lead += stride) {
      const double outcome = outcomes.at(lead);
      if (std::isnan(outcome)) continue;
      const double blend_error = panel.blended[lead] - outcome;
      PerModel errors = {};
      double total = 0;
      double squares = 0;
      double worst = 0;
      for (size_t m = 0; m < models_; ++m) {
        errors[m] = lead < panel.vouched[m] ? panel.row(m)[lead] - outcome : kAbsence * blend_error;
        total += std::abs(errors[m]);
        squares += errors[m] * errors[m];
        worst = std::max(worst, std::abs(errors[m]));
      }
      // The yardstick leaves out the worst model, or a failure would excuse itself by spoiling the blend.
      const double typical = std::max(total - worst, 1e-6 * worst) / (models_ - 1);
      double weight = 1 / (std::min(std::abs(blend_error), 2.5 * typical) + 0.35 * typical + 1e-200);
      if (squared_error_) weight = 1;
      // One shock must not outweigh the record for ever.
      if (usual > 0 && weight * squares > 40.0 * usual) weight = 40.0 * usual / squares;
      for (size_t m = 0; m < models_; ++m) {
        const double weighted = weight * errors[m];
        for (size_t n = 0; n < kMostModels; ++n) sums[m][n] += weighted * errors[n];
      }
      ++arrived;
    }
    const double share = static_cast<double>(std::min(stride, end - first)) / groups_.width(group);
    const double keep = 1 - share * arrived / 55.0;
    for (size_t m = 0; m < models_; ++m) {
      for (size_t n = 0; n < models_; ++n) {
        products[m * models_ + n] = keep * products[m * models_ + n] + share * sums[m][n];
      }
    }
    evidence_[group] = keep * evidence_[group] + share * arrived;
  });
}

void Blend::Reweigh(uint32_t present) {
  present_ = present;
  specialists_.Refresh();
  for (size_t group = 0; group < groups_.size(); ++group) {
    // Each C is scaled to a unit trace, and borrows a few origins' worth from the group before.
    const std::span<const double> products = Block(products_, group);
    const std::span<double> pooled = Block(pooled_, group);
    const std::span<const double> before = Block(pooled_, group - (group > 0 ? 1 : 0));
    double trace = 1e-250;
    for (size_t m = 0; m < models_; ++m) trace += products[m * models_ + m];
    const double own = group == 0 ? 1 : evidence_[group] / (evidence_[group] + 6.0);
    const double gain = own / trace;
    for (size_t i = 0; i < pooled.size(); ++i) pooled[i] = gain * products[i] + (1 - own) * before[i];
    Minimise(group, present, 3, weights_[group]);
  }
  UpdateServed();
}

// On the scale where C has a unit diagonal, min u' R u - 2 b' u for u >= 0 and b = 1 / sqrt(diag C) has the
// same solution up to a factor, and coordinate descent suits it however much the errors differ in size.
// Inflating the diagonal spreads weight over models that the evidence cannot yet tell apart.
void Blend::Minimise(size_t group, uint32_t mask, int sweeps, PerModel& weights) const {
  const double* pooled = &pooled_[group * models_ * models_];
  const double inflation = 1 + 0.04 + 1.0 / (evidence_[group] + 4);
  PerModel inverse = {};
  for (size_t m = 0; m < models_; ++m) {
    if ((mask >> m & 1) == 0) weights[m] = 0;
    inverse[m] = 1 / (inflation * pooled[m * models_ + m] + 1e-40);
  }
  // C w, without its diagonal. Most weights are 0 and stay so, which costs nothing here.
  PerModel others = {};
  const auto shift = [&](size_t m, double change) {
    if (change == 0) return;
    const double own = others[m];
    for (size_t n = 0; n < models_; ++n) others[n] += change * pooled[m * models_ + n];
    others[m] = own;
  };
  for (size_t m = 0; m < models_; ++m) shift(m, weights[m]);
  double sum = 0;
  double cost = 0;
  for (size_t m = 0; m < models_; ++m) {
    sum += weights[m];
    cost += weights[m] * (others[m] + weights[m] / inverse[m]);
  }
  const double scale = cost > 0 ? sum / cost : 0;
  for (size_t m = 0; m < models_; ++m) {
    weights[m] *= scale;
    others[m] *= scale;
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (size_t m = models_; m-- > 0;) {
      if ((mask >> m & 1) == 0) continue;
      const double weight = std::max(0.0, (1 - others[m]) * inverse[m]);
      shift(m, weight - std::exchange(weights[m], weight));
    }
  }
  PerModel least;
  least.fill(0.03);
  Prune(weights, least);
}

void Blend::Prune(PerModel& weights, const PerModel& least) {
  const double heaviest = std::ranges::max(weights);
  double sum = 0;
  for (size_t m = 0; m < weights.size(); ++m) {
    weights[m] = weights[m] >= least[m] * heaviest ? weights[m] : 0;
    sum += weights[m];
  }
  if (sum > 0 && std::isfinite(sum)) {
    for (double& weight : weights) weight /= sum;
  } else {
    weights = {1};
  }
}

void Blend::Forget(size_t model) {
  specialists_.Forget(model);
  for (size_t group = 0; group < groups_.size(); ++group) {
    const std::span<double> products = Block(products_, group);
    const PerModel weights = weights_[group];
    PerModel with_blend = {};
    double blend = 0;
    for (size_t m = 0; m < models_; ++m) {
      for (size_t n = 0; n < models_; ++n) with_blend[m] += kAbsence * products[m * models_ + n] * weights[n];
      blend += kAbsence * weights[m] * with_blend[m];
    }
    with_blend[model] = blend;
    for (size_t m = 0; m < models_; ++m)
      products[m * models_ + model] = products[model * models_ + m] = with_blend[m];
  }
}

void Blend::Fade(double factor) {
  for (double& product : products_) product *= factor;
  for (double& evidence : evidence_) evidence *= factor;
}

void Blend::Transfer(Archive& archive) {
  archive(products_, evidence_, pooled_, weights_, specialists_, present_);
  archive.Require(evidence_.size() == groups_.size() && weights_.size() == groups_.size() &&
                      products_.size() == groups_.size() * models_ * models_ &&
                      pooled_.size() == products_.size(),
                  "the blend does not match the horizon");
  for (const PerModel& weights : weights_) {
    const auto used = std::span(weights).first(models_);
    archive.Require(std::ranges::all_of(used, [](double weight) { return weight >= 0 && weight <= 1; }) &&
                        std::ranges::max(used) > 0 &&
                        std::count(weights.begin() + models_, weights.end(), 0.0) ==
                            std::ssize(weights) - std::ssize(used),
                    "the blend's weights are invalid");
  }
  if (archive.loading()) UpdateServed();
}

}  // namespace takens
