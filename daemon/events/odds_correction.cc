#include "events/odds_correction.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"

namespace takens {
namespace {

constexpr double kPriorInformation = 10;
constexpr double kInformationFade = 1 - 1.0 / 2048;
// Long calm spells must not teach it to discount the first real warning.
constexpr double kLeastClaim = 0.15;
constexpr uint64_t kClaimsPerHorizon = 2;

double Probability(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace

double LogOdds(double probability) { return std::log(probability / (1 - probability)); }

double OddsCorrection::Correct(double share) const {
  return share <= 0 || share >= 1 ? share : Probability(a_ + b_ * LogOdds(share));
}

void OddsCorrection::Claim(double share, uint64_t origin, uint64_t horizon) {
  if (share < kLeastClaim || share >= 1) return;
  if (!claims_.empty() && (origin - claims_.back().origin) * kClaimsPerHorizon < horizon) return;
  claims_.push_back({origin, LogOdds(share)});
}

void OddsCorrection::Settle(bool passed, uint64_t origin, uint64_t horizon) {
  std::erase_if(claims_,
                [&](const OpenClaim& claim) { return origin - claim.origin > horizon + horizon / 2; });
  for (OpenClaim& claim : claims_) {
    const uint64_t age = origin - claim.origin;
    claim.came_true = claim.came_true || (passed && age <= horizon);
    if (age >= horizon) Learn(claim);
  }
  std::erase_if(claims_, [&](const OpenClaim& claim) { return origin - claim.origin >= horizon; });
}

void OddsCorrection::Learn(const OpenClaim& claim) {
  const double x = claim.log_odds;
  const double probability = Probability(a_ + b_ * x);
  const double weight = probability * (1 - probability) / kClaimsPerHorizon;
  auto& [aa, ab, bb] = information_;
  aa = kInformationFade * aa + weight;
  ab = kInformationFade * ab + weight * x;
  bb = kInformationFade * bb + weight * x * x;

  const double determinant = (aa + kPriorInformation) * (bb + kPriorInformation) - ab * ab;
  const double step = ((claim.came_true ? 1 : 0) - probability) / kClaimsPerHorizon / determinant;
  a_ = std::clamp(a_ + step * (bb + kPriorInformation - ab * x), -2.0, 2.0);
  b_ = std::clamp(b_ + step * ((aa + kPriorInformation) * x - ab), 0.3, 2.0);
}

void OddsCorrection::OpenClaim::Transfer(Archive& archive) {
  archive(1, origin)(2, log_odds)(3, came_true);
  archive.Require(std::abs(log_odds) < 100, "a claim is out of range");
}

void OddsCorrection::Transfer(Archive& archive) {
  archive(1, claims_)(2, a_)(3, b_)(4, information_);
  const auto [aa, ab, bb] = information_;
  archive.Require(
      std::abs(a_) <= 2 && b_ > 0 && b_ <= 2 && aa >= 0 && bb >= 0 && aa + bb < 1e8 && ab * ab <= aa * bb + 1,
      "an alarm's correction is out of range");
}

}  // namespace takens
