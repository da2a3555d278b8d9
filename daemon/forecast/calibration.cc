#include "forecast/calibration.h"

#include <cmath>
#include <numeric>

namespace takens {
namespace {

// Bins are even in the signed root of the error, which resolves the centre and still reaches the tails.
// Derived: half the bins then reach 16 times the usual error.
constexpr double kBinsPerRoot = 6;
constexpr float kLeastCount = 1e-20F;  // Derived: it keeps a bin from underflowing, which is slow.
// The rest are tuned. Counts are of origins.
constexpr double kGainMemory = 100;
constexpr double kBorrowedForGain = 4;  // From the group before.
constexpr double kLeastGain = 1e-3;
constexpr double kMostGain = 1e2;
constexpr double kMostRatio = 8;         // One outcome's error / spread counts up to this,
constexpr double kMostRatioInGains = 3;  // and up to so many times the gain.
constexpr double kHistogramMemory = 500;
constexpr double kBorrowedForHistogram = 40;
// For each unit of reliance on the prior, the spreads are taken to have been right so many times.
constexpr double kPriorForGain = 10000;
constexpr double kPriorForHistogram = 12000;
// As the prior's share of the spread falls, the logarithm of the record falls by this times as much, times
// the gain's squared logarithm.
constexpr double kHandoverDiscount = 10;
constexpr double kIntegratorRate = 0.008;
constexpr double kLeastLogStretch = -1;
constexpr double kMostLogStretch = 1.5;
constexpr double kCoverageMemory = 512;
constexpr double kMostFactor = 1e6;  // Derived: far beyond what the bounds above allow.

}  // namespace

Calibration::Calibration(std::span<const double> levels, size_t horizon)
    : levels_(levels.begin(), levels.end()),
      lead_groups_(horizon),
      groups_(lead_groups_.size()),
      stretches_(groups_.size() * levels.size()),
      hits_(levels.size() + 1),
      factors_(groups_.size() * stride()) {
  Refresh([](size_t /*group*/) { return PriorReliance(); });
}

void Calibration::WriteScales(const EnsembleForecast& forecast, const Factors& factors,
                              std::span<double> scales) const {
  lead_groups_.Split(0, forecast.leads, [&](size_t group, size_t first, size_t end) {
    const double own = factors[group * stride()];
    const double before = factors[LeadGroups::Before(group) * stride()];
    for (size_t lead = first; lead < end; ++lead) {
      scales[lead] = forecast.spread[lead] * (before + LeadGroups::Share(group, lead) * (own - before));
    }
  });
}

void Calibration::WriteBands(const EnsembleForecast& forecast, std::vector<Band>& bands) const {
  bands.resize(levels_.size());
  for (size_t i = 0; i < bands.size(); ++i) {
    bands[i].level = levels_[i];
    bands[i].lower.resize(forecast.leads);
    bands[i].upper.resize(forecast.leads);
  }
  if (bands.empty()) return;
  // The last edge holds the scales until its own turn comes.
  const std::span<double> scales = bands.back().upper;
  WriteScales(forecast, factors_, scales);
  const double* blended = forecast.blended.data();
  for (size_t i = 0; i < bands.size(); ++i) {
    double* lower = bands[i].lower.data();
    double* upper = bands[i].upper.data();
    lead_groups_.Split(0, forecast.leads, [&](size_t group, size_t first, size_t end) {
      const double below = factors_[group * stride() + 1 + 2 * i];
      const double above = factors_[group * stride() + 2 + 2 * i];
#pragma omp simd
      for (size_t lead = first; lead < end; ++lead) {
        const double scale = scales[lead];
        lower[lead] = blended[lead] + below * scale * (1 - forecast.skew[lead]);
        upper[lead] = blended[lead] + above * scale * (1 + forecast.skew[lead]);
      }
    });
  }
}

void Calibration::Learn(const EnsembleForecast& forecast, const Factors& issued, const Outcomes& outcomes) {
  thread_local std::vector<double> scores;
  scores.resize(std::max(scores.size(), outcomes.end - outcomes.first));
  lead_groups_.Split(outcomes.first, outcomes.end, [&](size_t index, size_t first, size_t end) {
    Group& group = groups_[index];
    const double* factors = &issued[index * stride()];
    const double before = issued[LeadGroups::Before(index) * stride()];
    const double present_gain = factors_[index * stride()];
    const double share = 1.0 / lead_groups_.width(index);
    const double most_ratio = std::min(kMostRatioInGains * present_gain, kMostRatio);
    // While the prior holds the gain, the histogram and the integrator would each learn its error again.
    const auto count = static_cast<float>(group.own_share * share);
    const double rate = group.own_share * kIntegratorRate;
    size_t moved = 0;
    for (size_t lead = first; lead < end; ++lead) {
      const double error = outcomes.at(lead) - forecast.blended[lead];
      if (std::isnan(error)) continue;
      ++hits_.back();
      // A signal at rest says nothing about its errors once it moves.
      if (error == 0) {
        for (size_t i = 0; i < levels_.size(); ++i) ++hits_[i];
        continue;
      }
      const double ratio = error / (forecast.spread[lead] * forecast.SideFactor(lead, error) + kTiny);
      const double score = ratio / (before + LeadGroups::Share(index, lead) * (factors[0] - before));
      const double bin = kBins / 2.0 + kBinsPerRoot * std::copysign(std::sqrt(std::abs(score)), score);
      group.counts[bin > 0 ? static_cast<int>(std::min(bin, kBins - 1.0)) : 0] += count;
      group.ratio_sum += share * std::min(std::abs(ratio), most_ratio);
      scores[moved++] = score;
    }
    const double arrived = share * static_cast<int>(moved);
    for (size_t i = 0; i < levels_.size(); ++i) {
      const double lower = factors[1 + 2 * i];
      const double upper = factors[2 + 2 * i];
      int hits = 0;
      for (const double score : std::span(scores).first(moved))
        hits += (score >= lower ? 1 : 0) & (score <= upper ? 1 : 0);
      hits_[i] += hits;
      double& stretch = stretches_[index * levels_.size() + i];
      stretch = std::clamp(stretch + rate * (levels_[i] * arrived - share * hits) / std::sqrt(1 - levels_[i]),
                           kLeastLogStretch, kMostLogStretch);
    }
    const double keep = 1 - arrived / kGainMemory;
    group.ratio_sum *= keep;
    group.ratio_count = keep * (group.ratio_count + arrived);
    const auto keep_counts = static_cast<float>(1 - arrived / kHistogramMemory);
    for (float& count : group.counts) count = count * keep_counts + kLeastCount;
  });
}

double Calibration::Quantile(const Histogram& counts, double total, double probability) {
  double left = probability * total;
  size_t bin = 0;
  for (; bin + 1 < kBins && counts[bin] < left; ++bin) left -= counts[bin];
  const double root = (bin + std::min(1.0, left / counts[bin]) - kBins / 2.0) / kBinsPerRoot;
  return root * std::abs(root);
}

void Calibration::Refresh(const std::function<PriorReliance(size_t group)>& reliance) {
  // Before any outcome, errors are taken to be Laplace, and as large as the models expect.
  static const Histogram kLaplace = [] {
    Histogram counts;
    for (size_t i = 0; i < kBins / 2; ++i) {
      const auto beyond = [](double bin) { return std::exp(-std::pow(bin / kBinsPerRoot, 2)) / 2; };
      counts[kBins / 2 + i] = counts[kBins / 2 - 1 - i] = beyond(i) - beyond(i + 1);
    }
    return counts;
  }();
  Histogram pooled = kLaplace;
  double total = 1;
  double gain = 1;
  for (size_t index = 0; index < groups_.size(); ++index) {
    const auto [weight, overlap] = reliance(index);
    NotePriorsShare(index, PriorsShareOfSpread(weight));
    Group& group = groups_[index];
    const double sum = group.ratio_sum + kBorrowedForGain * std::sqrt(gain);
    const double count = group.ratio_count + kBorrowedForGain;
    // By chance alone, the logarithm of the mean ratio has a variance of about the overlap.
    const double likelihood = weight > 0 ? std::exp(-std::pow(std::log(sum / count), 2) / overlap) : 0;
    const double relied = weight * overlap * likelihood;
    const double right = kPriorForGain * relied;
    group.own_share = kGainMemory / (kGainMemory + right);
    gain = std::clamp((sum + right) / (count + right), kLeastGain, kMostGain);

    const auto borrowed = static_cast<float>(kBorrowedForHistogram / total);
    const auto assumed = static_cast<float>(kPriorForHistogram * relied);
    for (size_t bin = 0; bin < kBins; ++bin)
      pooled[bin] = borrowed * pooled[bin] + group.counts[bin] + assumed * kLaplace[bin];
    total = std::reduce(pooled.begin(), pooled.end());

    double* factors = &factors_[index * stride()];
    factors[0] = gain;
    double lower = 0;
    double upper = 0;
    for (size_t i = 0; i < levels_.size(); ++i) {
      const double stretch = std::exp(stretches_[index * levels_.size() + i]);
      factors[1 + 2 * i] = lower = std::min(lower, stretch * Quantile(pooled, total, (1 - levels_[i]) / 2));
      factors[2 + 2 * i] = upper = std::max(upper, stretch * Quantile(pooled, total, (1 + levels_[i]) / 2));
    }
  }
  const double room = kCoverageMemory * lead_groups_.horizon();
  if (const double outcomes = hits_.back(); outcomes > room) {
    for (double& hits : hits_) hits *= room / outcomes;
  }
}

// A gain far from 1 was learned to correct the prior's spreads. It does not hold for those that replace them.
void Calibration::NotePriorsShare(size_t index, double share) {
  Group& group = groups_[index];
  const double lost = group.priors_share - share;
  group.priors_share -= lost > 0 ? lost : lost / (group.ratio_count + 1);
  if (lost > 0)
    Discount(index, std::exp(-kHandoverDiscount * lost * std::pow(std::log(factors_[index * stride()]), 2)));
}

void Calibration::Discount(double factor) {
  for (size_t index = 0; index < groups_.size(); ++index) Discount(index, factor);
}

void Calibration::Discount(size_t index, double factor) {
  Group& group = groups_[index];
  for (float& count : group.counts) count *= factor;
  group.ratio_sum *= factor;
  group.ratio_count *= factor;
  for (size_t i = 0; i < levels_.size(); ++i) stretches_[index * levels_.size() + i] *= factor;
}

std::vector<double> Calibration::coverage() const {
  if (hits_.back() == 0) return {};
  std::vector<double> shares(hits_.begin(), hits_.end() - 1);
  for (double& share : shares) share /= hits_.back();
  return shares;
}

void Calibration::Transfer(Archive& archive) {
  archive(1, groups_)(2, stretches_)(3, hits_)(4, factors_);
  archive.Require(groups_.size() == lead_groups_.size() &&
                      stretches_.size() == groups_.size() * levels_.size() &&
                      hits_.size() == levels_.size() + 1 && factors_.size() == groups_.size() * stride(),
                  "the bands do not match the settings");
  archive.Require(
      std::ranges::all_of(factors_, [](double factor) { return std::abs(factor) <= kMostFactor; }),
      "a band's width is invalid");
}

}  // namespace takens
