#pragma once

#include <functional>
#include <span>

#include "forecast/ensemble_forecast.h"
#include "forecast/lead_groups.h"
#include "forecast/outcomes.h"
#include "forecast/prediction.h"
#include "forecast/prior_reliance.h"

namespace takens {

// Turns a forecast's spread into bands that cover as often as they claim. For each group of leads:
//
//   - a gain follows the recent size of error / spread;
//   - a discounted histogram of error / (gain spread) gives the quantiles on each side;
//   - an integrator on the miss rate stretches each band, as in conformal PID control (Angelopoulos,
//     Candes and Tibshirani, arXiv 2307.16895). It is bounded, so bands stay finite.
//
// A group with few outcomes leans on the one before it, and as far as it rests on the prior, on the prior's
// own bands, unless those have plainly been wrong.
class Calibration {
 public:
  // What was in force when a forecast was made. For each group: the gain, then each band's two edges, in
  // units of gain x spread.
  using Factors = std::vector<double>;

  Calibration(std::span<const double> levels, size_t horizon);

  const Factors& factors() const { return factors_; }
  void WriteBands(const EnsembleForecast& forecast, std::vector<Band>& bands) const;
  // The absolute error to expect at each lead of the forecast.
  void WriteScales(const EnsembleForecast& forecast, const Factors& factors, std::span<double> scales) const;

  void Learn(const EnsembleForecast& forecast, const Factors& issued, const Outcomes& outcomes);
  // Brings the factors up to date with what has been learned.
  void Refresh(const std::function<PriorReliance(size_t group)>& reliance);
  void Discount(double factor);
  // The share of recent outcomes inside each band; empty before any.
  std::vector<double> coverage() const;

  void Transfer(Archive& archive);

 private:
  static constexpr size_t kBins = 48;  // Tuned.
  using Histogram = std::array<float, kBins>;

  struct Group {
    Histogram counts = {};
    double ratio_sum = 0;
    double ratio_count = 0;
    double priors_share = 0;  // Of the spreads in this record.
    double own_share = 1;     // How far the gain follows outcomes, and not the prior.

    void Transfer(Archive& archive) {
      archive(1, counts)(2, ratio_sum)(3, ratio_count)(4, priors_share)(5, own_share);
    }
  };

  size_t stride() const { return 1 + 2 * levels_.size(); }
  void Discount(size_t index, double factor);
  void NotePriorsShare(size_t index, double share);
  static double Quantile(const Histogram& counts, double total, double probability);

  std::vector<double> levels_;
  LeadGroups lead_groups_;
  std::vector<Group> groups_;
  std::vector<double> stretches_;  // Logarithms, for each group and level.
  std::vector<double> hits_;       // For each level; and last, all outcomes.
  Factors factors_;
};

}  // namespace takens
