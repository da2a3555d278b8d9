#include "forecast/blend.h"

#include <cassert>
#include <cmath>
#include <numeric>

#include "forecast/convex_weights.h"
#include "forecast/model_axis.h"

namespace takens {
namespace {

// All tuned, unless said otherwise.
// The memory, in origins. A young stream's models improve quickly, so it grows with the age.
constexpr double kShortestMemory = 16;
constexpr double kLongestMemory = 150;
constexpr double kStepsPerMemory = 25;
// A record is outdated if the blend's squared error in it is so many times a model's recent peak. It then
// keeps this share with each origin.
constexpr double kOutdatedRatio = 10;
constexpr double kOutdatedKept = 0.01;
constexpr double kPeakMemory = 4;
constexpr double kAbsentError = 1.04;  // Booked to a model that did not answer, over the blend's error.
// The blend's error counts in the divisor up to so many typical errors, and so many are added.
constexpr double kMostDivisor = 2.5;
constexpr double kLeastDivisor = 0.35;
constexpr double kLeastTypical = 1e-6;  // Of the worst error, for when all the others are exact.
constexpr double kMostShock = 40;       // One outcome adds at most this many usual ones.
constexpr size_t kLeadsSampled = 64;    // A wider group's leads say nearly the same thing.
constexpr double kBorrowedOrigins = 6;  // From the group before.
// C's diagonal grows by kLeastInflation + 1 / (origins + kPresumedOrigins), which spreads weight over the
// models that the evidence cannot yet tell apart.
constexpr double kLeastInflation = 0.04;
constexpr double kPresumedOrigins = 4;
// Beside the prior it grows by this too, times ((lead + kLeastOverlap) / age)^1.5.
constexpr double kOverlapInflation = 60;
constexpr double kLeastOverlap = 16;
constexpr double kLeastScoredShare = 0.5;
constexpr int kWarmSweeps = 3;   // From the last weights,
constexpr int kColdSweeps = 16;  // and when a model with weight is lacking.
// The least weights worth keeping and serving, as shares of the heaviest. A trace of a poor model would spoil
// an exact one, and takes time to compute.
constexpr double kLeastKept = 0.03;
constexpr double kLeastServed = 0.05;
// A model takes time if it serves any group. So it serves none unless, on average over the groups, the
// squared error would be this much larger without it. One that scans takes as long as two usual ones, and a
// slow one as long as all of them together.
constexpr double kLeastServedGain = 0.004;
constexpr double kLeastServedGainIfScans = 0.015;
constexpr double kLeastServedGainIfSlow = 0.05;
// Derived: each is far below any sum that it guards against 0.
constexpr double kLeastEvidence = 1e-9;
constexpr double kLeastTrace = 1e-250;

// One group's part of an array.
template <class Vector>
auto PartOf(Vector& all, size_t group, size_t size) {
  return std::span(all).subspan(group * size, size);
}

double LeastServedGain(const ModelTraits& traits) {
  if (traits.slow) return kLeastServedGainIfSlow;
  return traits.scans ? kLeastServedGainIfScans : kLeastServedGain;
}

double Trace(std::span<const double> matrix, size_t size) {
  double trace = 0;
  for (size_t m = 0; m < size; ++m) trace += matrix[m * size + m];
  return trace;
}

}  // namespace

Blend::Blend(ModelKinds kinds, size_t horizon, bool squared_error)
    : kinds_(kinds),
      prior_(squared_error ? kinds.size() : FindModel(kinds, &ModelTraits::prior)),
      squared_error_(squared_error),
      groups_(horizon),
      products_(groups_.size() * models() * models()),
      evidence_(groups_.size()),
      own_squares_(groups_.size() * models()),
      recent_peaks_(groups_.size() * models()),
      pooled_(products_.size()),
      weights_(groups_.size() * models()),
      specialists_(kinds, horizon) {
  assert(models() > 1 && models() <= kMostModels && ModelsWith(kinds, &ModelTraits::fallback).count() == 1);
  const size_t first = prior_ < models() ? prior_ : FindModel(kinds, &ModelTraits::fallback);
  for (size_t group = 0; group < groups_.size(); ++group) PartOf(weights_, group, models())[first] = 1;
  UpdateServed();
}

void Blend::Learn(const EnsembleForecast& forecast, const Outcomes& outcomes) {
  specialists_.Learn(forecast, outcomes);
  const size_t count = models();
  const double memory =
      std::clamp(static_cast<double>(age_) / kStepsPerMemory, kShortestMemory, kLongestMemory);
  groups_.Split(outcomes.first, outcomes.end, [&](size_t group, size_t first, size_t end) {
    const std::span<double> products = PartOf(products_, group, count * count);
    const double usual = Trace(products, count) / (evidence_[group] + kLeastEvidence);
    std::array<double, kMostModels * kMostModels> sums;
    std::fill_n(sums.begin(), products.size(), 0);
    double arrived = 0;
    PerModel own = {};

    const size_t stride = 1 + groups_.width(group) / kLeadsSampled;
    for (size_t lead = first; lead < end; lead += stride) {
      const double outcome = outcomes.at(lead);
      if (std::isnan(outcome)) continue;
      const double blend_error = forecast.blended[lead] - outcome;
      PerModel errors;
      double total = 0;
      double squares = 0;
      double worst = 0;
      for (size_t m = 0; m < count; ++m) {
        errors[m] =
            lead < forecast.answered[m] ? forecast.row(m)[lead] - outcome : kAbsentError * blend_error;
        total += std::abs(errors[m]);
        squares += errors[m] * errors[m];
        worst = std::max(worst, std::abs(errors[m]));
      }
      // The typical error leaves out the worst model, or a failure would excuse itself by spoiling the blend.
      const double typical = std::max(total - worst, kLeastTypical * worst) / (count - 1);
      const double divisor =
          std::min(std::abs(blend_error), kMostDivisor * typical) + kLeastDivisor * typical;
      double weight = squared_error_ ? 1 : 1 / (divisor + kTiny);
      if (usual > 0 && weight * squares > kMostShock * usual) weight = kMostShock * usual / squares;
      for (size_t m = 0; m < count; ++m) {
        const double weighted = weight * errors[m];
        own[m] += lead < forecast.answered[m] ? weighted * errors[m] : 0;
        for (size_t n = 0; n < count; ++n) sums[m * count + n] += weighted * errors[n];
      }
      ++arrived;
    }

    const double share = static_cast<double>(std::min(stride, end - first)) / groups_.width(group);
    const double keep = 1 - share * arrived / memory;
    for (size_t i = 0; i < products.size(); ++i) products[i] = keep * products[i] + share * sums[i];
    evidence_[group] = keep * evidence_[group] + share * arrived;
    for (size_t m = 0; double& square : PartOf(own_squares_, group, count))
      square = keep * square + share * own[m++];
    if (const double all = Trace({sums.data(), products.size()}, count); all > 0) {
      const std::span<double> peaks = PartOf(recent_peaks_, group, count);
      for (size_t m = 0; m < count; ++m)
        peaks[m] = std::max((1 - share * arrived / kPeakMemory) * peaks[m], sums[m * count + m] / all);
      // Once a model has become far more exact than the record, the old errors hide that it is best.
      if (RecordedError(group) > kOutdatedRatio * std::ranges::min(peaks))
        Discount(group, std::pow(kOutdatedKept, share * arrived));
    }
  });
}

void Blend::Reweigh(ModelSet present) {
  present_ = present;
  specialists_.Refresh();
  Pool();
  for (size_t group = 0; group < groups_.size(); ++group)
    Minimise(group, present, kWarmSweeps, PartOf(weights_, group, models()));
  UpdateServed();
}

void Blend::Pool() {
  const size_t size = models() * models();
  for (size_t group = 0; group < groups_.size(); ++group) {
    const std::span<const double> products = PartOf(products_, group, size);
    const std::span<double> pooled = PartOf(pooled_, group, size);
    const std::span<const double> before = PartOf(pooled_, LeadGroups::Before(group), size);
    const double own = group == 0 ? 1 : evidence_[group] / (evidence_[group] + kBorrowedOrigins);
    const double gain = own / (Trace(products, models()) + kLeastTrace);
    for (size_t i = 0; i < size; ++i) pooled[i] = gain * products[i] + (1 - own) * before[i];
  }
}

double Blend::RecordedError(size_t group) const {
  const std::span<const double> products = PartOf(products_, group, models() * models());
  const std::span<const double> weights = PartOf(weights_, group, models());
  double error = 0;
  for (size_t m = 0; m < models(); ++m) {
    if (weights[m] > 0)
      error += weights[m] * std::inner_product(weights.begin(), weights.end(), &products[m * models()], 0.0);
  }
  return error / (Trace(products, models()) + kLeastTrace);
}

double Blend::Overlap(size_t group) const {
  return (static_cast<double>(LeadGroups::first(group)) + kLeastOverlap) / static_cast<double>(age_ + 1);
}

double Blend::OwnShare(size_t group, size_t model) const {
  const double all = products_[(group * models() + model) * models() + model];
  const double own = own_squares_[group * models() + model];
  return all > own ? own / all : 1;
}

PriorReliance Blend::RelianceOnPrior(size_t group) const {
  return {.weight = prior_ < models() ? served_[group * models() + prior_] : 0, .overlap = Overlap(group)};
}

PerModel Blend::Inflations(size_t group, bool beside_prior) const {
  const double inflation = 1 + kLeastInflation + 1 / (evidence_[group] + kPresumedOrigins);
  PerModel inflations;
  inflations.fill(inflation);
  if (beside_prior) {
    const double overlap = Overlap(group);
    const double scored = OwnShare(group, prior_);
    inflations.fill(inflation + scored * kOverlapInflation * overlap * std::sqrt(overlap));
    inflations[prior_] = std::lerp(inflation, 1.0, scored);
  }
  return inflations;
}

PerModel Blend::Gains(size_t group, std::span<const double> weights) const {
  const std::span<const double> pooled = PartOf(pooled_, group, models() * models());
  const PerModel inflations = Inflations(group, prior_ < models() && weights[prior_] > 0);
  PerModel own = {};     // Each model's term of the diagonal of w' C w, inflated,
  PerModel shared = {};  // and the rest of its row.
  double error = 0;
  for (size_t m = 0; m < models(); ++m) {
    if (weights[m] == 0) continue;
    const double* row = &pooled[m * models()];
    own[m] = weights[m] * weights[m] * row[m] * inflations[m];
    for (size_t n = 0; n < models(); ++n) shared[m] += n == m ? 0 : weights[m] * weights[n] * row[n];
    error += own[m] + shared[m];
  }
  PerModel gains = {};
  for (size_t m = 0; m < models(); ++m) {
    if (weights[m] == 1) {
      gains[m] = INFINITY;
    } else if (weights[m] > 0) {
      const double rest = 1 - weights[m];
      gains[m] = std::max((error - own[m] - 2 * shared[m]) / (rest * rest * error + kTiny) - 1, 0.0);
    }
  }
  return gains;
}

void Blend::Minimise(size_t group, ModelSet allowed, int sweeps, std::span<double> weights) const {
  const bool beside_prior = prior_ < models() && allowed[prior_];
  const PerModel inflations = Inflations(group, beside_prior);
  if (beside_prior && evidence_[0] == 0)
    allowed = ModelSet().set(prior_);  // There is nothing yet to inflate.
  ImproveWeights(PartOf(pooled_, group, models() * models()), inflations, allowed, sweeps, weights);
  Prune(weights, kLeastKept);
}

void Blend::Prune(std::span<double> weights, double least) const {
  const double heaviest = std::ranges::max(weights);
  double sum = 0;
  for (size_t m = 0; m < models(); ++m) {
    if (!(weights[m] >= least * heaviest)) weights[m] = 0;
    sum += weights[m];
  }
  const bool sound = sum > 0 && std::isfinite(sum);
  for (size_t m = 0; m < models(); ++m)
    weights[m] = sound ? weights[m] / sum : kinds_[m].traits.fallback ? 1 : 0;
}

void Blend::Serve(size_t group, ModelSet answering, std::span<double> weights) const {
  const std::optional<size_t> leader = specialists_.Leader(group, answering);
  if (!leader) return Prune(weights, kLeastServed);
  std::ranges::fill(weights, 0);
  weights[*leader] = 1;
}

std::optional<size_t> Blend::LeastWorthServing() const {
  PerModel gains = {};
  for (size_t group = 0; group < groups_.size(); ++group) {
    const PerModel own = Gains(group, PartOf(served_, group, models()));
    for (size_t m = 0; m < models(); ++m) gains[m] += own[m] / groups_.size();
  }
  std::optional<size_t> model;
  double least = 1;
  for (size_t m = 0; m < models(); ++m) {
    const double worth = gains[m] / LeastServedGain(kinds_[m].traits);
    if (mean_weights_[m] == 0 || !(worth < least)) continue;
    least = worth;
    model = m;
  }
  return model;
}

void Blend::UpdateServed() {
  served_ = weights_;
  for (size_t group = 0; group < groups_.size(); ++group)
    Serve(group, present_, PartOf(served_, group, models()));
  // One goes at a time, since two that are alike each add little to the other.
  for (;;) {
    mean_weights_ = {};
    for (size_t group = 0; group < groups_.size(); ++group) {
      for (size_t m = 0; m < models(); ++m)
        mean_weights_[m] += served_[group * models() + m] / groups_.size();
    }
    const std::optional<size_t> dropped = LeastWorthServing();
    if (!dropped) return;
    for (size_t group = 0; group < groups_.size(); ++group) {
      const std::span<double> served = PartOf(served_, group, models());
      served[*dropped] = 0;
      Prune(served, 0);
    }
  }
}

PerModel Blend::WeightsAmong(size_t group, ModelSet answering) const {
  PerModel weights;
  bool complete = true;
  for (size_t m = 0; m < models(); ++m) {
    weights[m] = served_[group * models() + m];
    complete = complete && (weights[m] == 0 || answering[m]);
  }
  if (complete) return weights;
  std::ranges::copy(PartOf(weights_, group, models()), weights.begin());
  // One that has hardly answered is booked with the whole blend's errors, so it would seem the best stand-in.
  ModelSet scored = answering;
  for (size_t m = 0; m < models(); ++m) scored[m] = answering[m] && OwnShare(group, m) >= kLeastScoredShare;
  Minimise(group, scored, kColdSweeps, {weights.data(), models()});
  Serve(group, answering, {weights.data(), models()});
  return weights;
}

void Blend::ResetScores(size_t model) {
  specialists_.ResetScores(model);
  ResetProducts(model);
}

// Its error becomes kAbsentError times the blend's, which is w' e.
void Blend::ResetProducts(size_t model) {
  const size_t count = models();
  for (size_t group = 0; group < groups_.size(); ++group) {
    const std::span<double> products = PartOf(products_, group, count * count);
    const std::span<const double> weights = PartOf(weights_, group, count);
    PerModel with_blend = {};
    double blend = 0;
    for (size_t m = 0; m < count; ++m) {
      for (size_t n = 0; n < count; ++n) with_blend[m] += kAbsentError * products[m * count + n] * weights[n];
      blend += kAbsentError * weights[m] * with_blend[m];
    }
    with_blend[model] = blend;
    own_squares_[group * count + model] = 0;
    for (size_t m = 0; m < count; ++m)
      products[m * count + model] = products[model * count + m] = with_blend[m];
  }
}

void Blend::Discount(double factor) {
  for (size_t group = 0; group < groups_.size(); ++group) Discount(group, factor);
  UpdateServed();
}

void Blend::Discount(size_t group, double factor) {
  for (double& product : PartOf(products_, group, models() * models())) product *= factor;
  evidence_[group] *= factor;
  for (double& square : PartOf(own_squares_, group, models())) square *= factor;
}

void Blend::Transfer(Archive& archive) {
  const ModelAxis axis(archive, 1, kinds_);
  std::vector<uint8_t> present(models());
  for (size_t m = 0; m < models(); ++m) present[m] = present_[m] ? 1 : 0;
  archive(2, products_)(3, std::span(evidence_))(4, pooled_)(5, weights_)(6, specialists_)(7, present);
  if (archive.loading())
    own_squares_ = recent_peaks_ = std::vector<double>(groups_.size() * axis.saved_size());
  archive(8, age_)(9, own_squares_)(10, recent_peaks_);
  if (!archive.loading()) return;

  for (std::vector<double>* matrices : {&products_, &pooled_}) {
    axis.Reindex(*matrices, groups_.size() * axis.saved_size(), 1);
    axis.Reindex(*matrices, groups_.size(), models());
  }
  for (std::vector<double>* rows : {&weights_, &own_squares_, &recent_peaks_})
    axis.Reindex(*rows, groups_.size(), 1);
  archive.Require(std::ranges::all_of(own_squares_, [](double square) { return square >= 0; }),
                  "the blend's record is invalid");
  for (size_t i = 0; i < own_squares_.size() && !archive.Has(9); ++i)
    own_squares_[i] = products_[i * models() + i % models()];
  axis.Reindex(present, 1, 1);
  archive.Require(std::ranges::all_of(weights_, [](double weight) { return weight >= 0 && weight <= 1; }),
                  "the blend's weights are invalid");
  for (size_t m = 0; m < models(); ++m) present_[m] = present[m] != 0;
  // Models that have gone leave their weight to the others, and new ones start with none.
  for (size_t group = 0; group < groups_.size(); ++group) {
    const std::span<double> weights = PartOf(weights_, group, models());
    if (std::reduce(weights.begin(), weights.end()) < 1 - kLeastEvidence)
      Minimise(group, present_, kColdSweeps, weights);
  }
  for (size_t m = 0; m < models(); ++m) {
    if (!axis.IsNew(m)) continue;
    ResetProducts(m);
    Pool();
  }
  for (size_t group = 0; group < groups_.size(); ++group) {
    // Where no peak was saved, one lucky outcome must not outdate the record.
    for (size_t m = 0; m < models(); ++m) {
      if (!archive.Has(10) || axis.IsNew(m)) recent_peaks_[group * models() + m] = RecordedError(group);
    }
  }
  UpdateServed();
}

}  // namespace takens
