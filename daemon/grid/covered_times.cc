#include "grid/covered_times.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "series/times.h"

namespace takens {
namespace {

constexpr size_t kMostStretches = 64;  // A bound on memory. Past it, the shortest hole counts as covered.

}  // namespace

void CoveredTimes::Add(Stretch stretch, double reach_ns) {
  auto end = stretches_.end();
  while (end != stretches_.begin() && Between(stretch.last_ns, end[-1].first_ns) > reach_ns) --end;
  auto first = end;
  while (first != stretches_.begin() && Between(first[-1].last_ns, stretch.first_ns) <= reach_ns) --first;
  if (first != end) {
    *first = {std::min(first->first_ns, stretch.first_ns), std::max(end[-1].last_ns, stretch.last_ns)};
    stretches_.erase(first + 1, end);
    return;
  }
  stretches_.insert(first, stretch);
  if (stretches_.size() <= kMostStretches) return;
  const size_t after = std::ranges::min(std::views::iota(size_t{1}, stretches_.size()), {}, [&](size_t i) {
    return Between(stretches_[i - 1].last_ns, stretches_[i].first_ns);
  });
  stretches_[after - 1].last_ns = stretches_[after].last_ns;
  stretches_.erase(stretches_.begin() + after);
}

void CoveredTimes::Shift(double by_ns) {
  for (Stretch& stretch : stretches_)
    stretch = {Shifted(stretch.first_ns, by_ns), Shifted(stretch.last_ns, by_ns)};
}

uint64_t CoveredTimes::SamplesWithin(Stretch span, double interval_ns) const {
  uint64_t count = 0;
  for (const Stretch& stretch : stretches_) {
    const Stretch part{std::max(stretch.first_ns, span.first_ns), std::min(stretch.last_ns, span.last_ns)};
    if (part.first_ns > part.last_ns) continue;
    count += Rounded(std::floor(Between(part.first_ns, part.last_ns) / interval_ns)) + 1;
  }
  return count;
}

void CoveredTimes::Transfer(Archive& archive) {
  archive(1, stretches_);
  archive.Require(stretches_.size() <= kMostStretches, "too many stretches of time are covered");
}

}  // namespace takens
