#pragma once

#include <array>
#include <bitset>

#include "numerics/prior/lag_scan.h"

namespace takens::numerics::prior {

// Steps in a day, at the intervals that people choose, from an hour down to a minute.
inline constexpr std::array kCustomaryDays = {24, 48, 96, 144, 288, 1440};
inline constexpr int kDaysInWeek = 7;

// The lags that are worth copying from: multiples of the period, the days and weeks at customary steps, and
// each window's best matches.
class Candidates {
 public:
  Candidates(const Context& context, const LagScan& scan);

  int count() const { return count_; }
  // Those past the count are 1.
  int lag(int index) const { return lags_[index]; }
  // To a fraction of a step. The context's length if nothing repeats.
  float period() const { return period_; }
  // At the period, or else more than any period has.
  float aperiodicity() const { return aperiodicity_; }

  // How old the value is that a candidate copies to this slot. Slot 0 is the first after the context.
  int SourceOf(int index, int slot) const {
    return slot >= 0 ? lag(index) - 1 - slot % lag(index) : std::min(lag(index) - 1 - slot, size_ - 1);
  }

 private:
  bool Add(int lag);
  void AddMultiples(const LagScan& scan);
  void AddBestMatches(const LagScan& scan);

  int size_;
  int longest_;
  std::array<int, kCandidates> lags_;
  int count_ = 0;
  std::bitset<kLongestContext> taken_;
  float period_;
  float aperiodicity_ = 1.5F;
};

}  // namespace takens::numerics::prior
