#include "grid/rate_watch.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "archive/archive.h"
#include "text/duration.h"

namespace takens {
namespace {

// A new rate must last for the shorter of these.
constexpr double kLeastSpellIntervals = 4;
constexpr double kLeastSpellNs = kMinuteNs;
// Where the old interval still comes up, a few faults may have fallen close together.
constexpr uint32_t kMixedRounds = 3;

}  // namespace

std::optional<Cadence> RateWatch::Review(const GridPlan& plan, const GridRules& rules) {
  const auto window = std::span(intervals_ns_).subspan(count_ - kWindow, kWindow);
  const double pace = std::accumulate(window.begin(), window.end(), 0.0) / (kWindow * cadence_.interval_ns);
  const bool as_before = std::abs(pace - 1) < 0.05 && (2 * ties_ > count_) == cadence_.crowded;
  const bool gathered = plan.placement == Placement::kGathered;
  Cadence found = cadence_;
  // One long pause may be an outage, but one in every window is the sensor's way.
  const bool suits = as_before || (pace < kSparsest && Suits(window, plan, rules, found));
  // Gathered slots suit many rates, and what counts as a long silence must keep up with them.
  if (as_before || (suits && !gathered)) {
    *this = RateWatch(cadence_);
    return std::nullopt;
  }
  suited_ = suited_ || suits;
  const auto is_old = [&](double interval_ns) {
    return cadence_.regular && ties_ == 0 && std::abs(interval_ns / cadence_.interval_ns - 1) < kSameRate;
  };
  // The other two windows may begin before the spell, or end after it.
  if (count_ == 2 * kWindow) {
    for (const double interval_ns : window) spell_ns_ += is_old(interval_ns) ? 0 : 3 * interval_ns;
  }
  if (count_ < intervals_ns_.size()) return std::nullopt;

  const bool mixed =
      std::count_if(intervals_ns_.begin() + kWindow, intervals_ns_.end(), is_old) >= kWindow / 4;
  const bool all_suit = Suits(intervals_ns_, plan, rules, found);
  const bool replans = !all_suit && !std::exchange(suited_, false);
  count_ = 0;
  ties_ = 0;
  if (spell_ns_ < std::min(kLeastSpellIntervals * cadence_.interval_ns, kLeastSpellNs)) return std::nullopt;
  if (replans && mixed && ++mixed_rounds_ < kMixedRounds) return std::nullopt;
  if (replans) return found;
  found.regular = found.regular && cadence_.regular;
  *this = RateWatch(all_suit && gathered ? found : cadence_);
  return std::nullopt;
}

bool RateWatch::Suits(std::span<double> intervals_ns, const GridPlan& plan, const GridRules& rules,
                      Cadence& found) const {
  const auto step_ns = static_cast<double>(plan.step_ns);
  const bool locked = plan.placement == Placement::kLocked;
  found = EstimateCadence(intervals_ns, ties_ * intervals_ns.size() / count_,
                          locked ? std::optional(step_ns) : std::nullopt);
  const GridPlan wanted = ChoosePlan(found, rules);
  const double ratio = static_cast<double>(wanted.step_ns) / step_ns;
  if (rules.hold) return ratio == 1 ? wanted.placement == plan.placement : ratio > 0.4;
  // Samples that keep no time fall into loose clusters by chance.
  const bool loose = found.error_ns * std::sqrt(intervals_ns.size()) > 0.45 * found.interval_ns;
  if (!found.regular || (loose && !cadence_.regular)) {
    return !locked && ratio > 0.25 && ratio < 4;
  }
  return wanted.placement == plan.placement && std::abs(ratio - 1) < kSameRate;
}

void RateWatch::Transfer(Archive& archive) {
  archive(1, cadence_)(2, count_)(3, ties_)(5, spell_ns_)(6, suited_)(7, mixed_rounds_);
  archive.Require(count_ < intervals_ns_.size() && ties_ < (1ULL << 56), "the rate's window is overfull");
  const std::span<double> intervals = std::span(intervals_ns_).first(count_);
  archive(4, intervals);
  archive.Require(
      std::ranges::all_of(intervals, [](double interval) { return interval >= 1 && interval < 1e20; }),
      "an interval is out of range");
}

}  // namespace takens
