#include "numerics/prior/candidates.h"

#include <algorithm>

#include "numerics/prior/dip_ranking.h"

namespace takens::numerics::prior {
namespace {

// All tuned.
constexpr int kLeastOverlap = 4;
// For each e-fold of length, so that a multiple does not win by luck.
constexpr float kPeriodPenalty = 0.13F;
constexpr std::array kMultiples = {1, 2, 3, 4, 5, 6, 7, 14};
constexpr int kStepsPerReach = 48;         // A multiple is looked for this part of a period to either side.
constexpr float kMostAperiodicity = 1.3F;  // Of a customary lag.

}  // namespace

Candidates::Candidates(const Context& context, const LagScan& scan)
    : size_(context.size()), longest_(size_ - kLeastOverlap), period_(static_cast<float>(size_)) {
  lags_.fill(1);
  Add(1);
  if (longest_ < 2) return;
  AddMultiples(scan);
  for (const int day : kCustomaryDays) {
    for (const int lag : {day, kDaysInWeek * day}) {
      if (lag <= longest_ && scan.aperiodicity[lag] < kMostAperiodicity) Add(lag);
    }
  }
  AddBestMatches(scan);
}

bool Candidates::Add(int lag) {
  if (taken_[lag] || count_ == kCandidates) return false;
  taken_[lag] = true;
  lags_[count_++] = lag;
  return true;
}

void Candidates::AddMultiples(const LagScan& scan) {
  int period = 0;
  float least = INFINITY;
  float penalty = 0;  // At most that of any later lag.
  for (int lag = 2; lag <= longest_ && penalty < least; ++lag) {
    if (scan.aperiodicity[lag] + penalty >= least || !scan.IsDip(lag, LagScan::kLongest)) continue;
    penalty = kPeriodPenalty * std::log(static_cast<float>(lag));
    if (scan.aperiodicity[lag] + penalty >= least) continue;
    least = scan.aperiodicity[lag] + penalty;
    period = lag;
  }
  if (period == 0) return;
  period_ = static_cast<float>(period);
  aperiodicity_ = scan.aperiodicity[period];
  const float* distances = &scan.distance(0, LagScan::kLongest);
  for (const int multiple : kMultiples) {
    const auto centre = static_cast<int>(std::lround(static_cast<float>(multiple) * period_));
    if (centre > longest_) break;
    const int reach = multiple == 1 ? 0 : 1 + period / kStepsPerReach;
    const auto lag = std::min_element(distances + std::max(centre - reach, 2),
                                      distances + std::min(centre + reach, longest_) + 1) -
                     distances;
    period_ = static_cast<float>(lag) / static_cast<float>(multiple);
    Add(static_cast<int>(lag));
  }
}

// The windows take turns.
void Candidates::AddBestMatches(const LagScan& scan) {
  const auto ranking = [&](int window) { return DipRanking(scan, window, longest_); };
  static_assert(LagScan::kLongest == 3);
  DipRanking rankings[] = {ranking(3), ranking(2), ranking(1), ranking(0)};
  for (int before = 0; count_ > before;) {
    before = count_;
    for (DipRanking& own : rankings) {
      while (count_ < kCandidates) {
        const std::optional<int> lag = own.Next();
        if (!lag || Add(*lag)) break;
      }
    }
  }
}

}  // namespace takens::numerics::prior
