#pragma once

#include "numerics/prior/features.h"
#include "numerics/prior/prior.h"

namespace takens::numerics::prior {

// What is measured afresh for each forecast.
class Present {
 public:
  // For a block of leads.
  struct Leads {
    Floats<kBlock, kLeadFeatures> features;
    Floats<kBlock, kBaselines> baselines;  // Simple forecasts, less the latest value.
    Floats<kBlock> units;                  // Roughly the error to expect. The network works in these.
  };

  Present(const Background& background, std::span<const double> values, int age);

  // Standardised, and newest first.
  const Floats<kRecent>& recent() const { return recent_; }
  const Floats<kPresentFeatures>& features() const { return features_; }
  // That of a short lead.
  float unit() const { return unit_; }
  // Each call gives the next block.
  Leads NextLeads();

 private:
  static constexpr int kLevels = kBaselines - 2;

  Floats<kBlock> UnitsFrom(int lead) const;

  const Background& background_;
  std::array<std::array<double, kMostOrder + kBlock>, 2> runs_;  // Each predictor's.
  Floats<kRecent> recent_;
  Floats<kLevels> levels_;  // The baselines that are flat.
  Floats<kPresentFeatures> features_;
  float volatility_ = 0;
  float unit_ = 1;
  int lead_ = 0;
};

}  // namespace takens::numerics::prior
