#include "cleaning/learned_bound.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "archive/archive.h"

namespace takens {
namespace {

// Of the range. Derived: a sine spends 2% of its time so near its peak, which is too little to pass for a
// bound.
constexpr double kAtBound = 0.001;
// The rest are tuned.
constexpr double kAwayFromBound = 0.05;  // Of the range. A return must come from further than this.
constexpr size_t kSearchedSlots = 16384;
constexpr size_t kSearchesPerHistory = 8;
constexpr size_t kLeastSearchInterval = 16;
constexpr uint64_t kAbsencesToLapse = 2;

struct Evidence {
  int visits = 0;
  int exact_visits = 0;
  double share = 0;  // Of the readings.

  // The longer it rests there, the fewer visits it takes.
  bool ShowsBound() const {
    constexpr Evidence kEnough[] = {
        {.visits = 2, .share = 0.2}, {.visits = 3, .share = 0.03}, {.exact_visits = 5}};
    return std::ranges::any_of(kEnough, [&](const Evidence& least) {
      return visits >= least.visits && exact_visits >= least.exact_visits && share >= least.share;
    });
  }
};

}  // namespace

void LearnedBound::Follow(const History& history) {
  if (history.end() >= search_slot_) return Search(history);
  if (!extreme_) return;
  const double value = history.slots().back() == Slot::kObserved ? sign_ * history.values().back() : NAN;
  if (std::abs(value - *extreme_) <= tolerance_) {
    extreme_ = std::max(*extreme_, value);
    lapse_slot_ = history.end() + patience_;
  }
  if (value > *extreme_ || history.end() > lapse_slot_) extreme_.reset();
}

void LearnedBound::Search(const History& history) {
  const size_t size = std::min(history.size(), kSearchedSlots);
  search_slot_ = history.end() + std::max(size / kSearchesPerHistory, kLeastSearchInterval);
  extreme_.reset();
  const std::span<const double> values = history.values().last(size);
  const std::span<const Slot> slots = history.slots().last(size);
  double most = -HUGE_VAL;
  double least = HUGE_VAL;
  double readings = 0;
  for (size_t i = 0; i < size; ++i) {
    if (slots[i] != Slot::kObserved) continue;
    most = std::max(most, sign_ * values[i]);
    least = std::min(least, sign_ * values[i]);
    ++readings;
  }
  if (most <= least) return;

  tolerance_ = kAtBound * (most - least);
  Evidence evidence;
  size_t latest = 0;
  size_t longest_absence = 0;
  double furthest = HUGE_VAL;        // Since the latest visit,
  double furthest_exact = HUGE_VAL;  // and the latest exact one.
  const double away = kAwayFromBound * (most - least);
  for (size_t i = 0; i < size; ++i) {
    if (slots[i] != Slot::kObserved) continue;
    const double distance = most - sign_ * values[i];
    furthest = std::max(furthest, distance);
    furthest_exact = std::max(furthest_exact, distance);
    if (distance > tolerance_) continue;
    if (evidence.visits > 0) longest_absence = std::max(longest_absence, i - latest);
    latest = i;
    evidence.share += 1 / readings;
    evidence.visits += std::exchange(furthest, 0) > away ? 1 : 0;
    if (distance == 0) evidence.exact_visits += std::exchange(furthest_exact, 0) > away ? 1 : 0;
  }
  patience_ = kAbsencesToLapse * longest_absence;
  lapse_slot_ = history.end() - (size - 1 - latest) + patience_;
  if (evidence.ShowsBound() && history.end() <= lapse_slot_) extreme_ = most;
}

void LearnedBound::Transfer(Archive& archive) {
  archive(1, extreme_)(2, tolerance_)(3, patience_)(4, lapse_slot_)(5, search_slot_);
  archive.Require(std::abs(extreme_.value_or(0)) <= kLargestValue, "a learned bound is out of range");
}

}  // namespace takens
