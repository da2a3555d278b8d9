#include "grid/rate_watch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "archive/archive.h"

namespace takens {

bool RateWatch::Review(const GridPlan& plan, const GridRules& rules) {
  const auto window = std::span(intervals_ns_).subspan(count_ - kWindow, kWindow);
  const double pace = std::accumulate(window.begin(), window.end(), 0.0) / (kWindow * cadence_.interval_ns);
  const bool as_before = std::abs(pace - 1) < 0.05 && (2 * ties_ > count_) == cadence_.crowded;
  Cadence found = cadence_;
  // One long pause may be an outage, but one in every window is the sensor's way.
  bool suits = as_before || (pace < kSparsest && Suits(window, plan, rules, found));
  if (!suits && count_ < intervals_ns_.size()) return false;

  if (!suits) suits = Suits(intervals_ns_, plan, rules, found);
  // Gathered slots suit many rates, and what counts as a long silence must keep up with them.
  if (suits && plan.placement == Placement::kGathered) found.regular = found.regular && cadence_.regular;
  if (!suits || plan.placement == Placement::kGathered) cadence_ = found;
  count_ = 0;
  ties_ = 0;
  return !suits;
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
  return wanted.placement == plan.placement && std::abs(ratio - 1) < 0.08;
}

void RateWatch::Transfer(Archive& archive) {
  archive(1, cadence_)(2, count_)(3, ties_);
  archive.Require(count_ < intervals_ns_.size() && ties_ < (1ULL << 56), "the rate's window is overfull");
  const std::span<double> intervals = std::span(intervals_ns_).first(count_);
  archive(4, intervals);
  archive.Require(
      std::ranges::all_of(intervals, [](double interval) { return interval >= 1 && interval < 1e20; }),
      "an interval is out of range");
}

}  // namespace takens
