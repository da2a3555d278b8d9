#include "models/prior/context_span.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

#include "numerics/prior/prior.h"

namespace takens {
namespace {

namespace network = numerics::prior;

// All tuned.
constexpr size_t kValuesPerMissing = 8;  // A context has at most one missing slot in so many.
// From so many values the fitted models know more than the prior learns from fewer after a gap.
constexpr size_t kEnoughValues = 128;

// The first slot that is worth reading.
uint64_t FirstUsable(const Table& table) {
  const uint64_t first = std::clamp(table.regime_start, table.first(), table.end);
  if (table.unbroken >= std::min<uint64_t>(table.end - first, kEnoughValues)) return first;
  if (table.age < table.unbroken + kEnoughValues) return table.end - table.unbroken;  // It is as good as new.
  return table.unbroken < network::kMostOrder ? table.end : first;
}

}  // namespace

ContextSpan SharedContext(const Table& table) {
  const uint64_t first = FirstUsable(table);
  const size_t usable = table.end - first;
  // The outlook's own context is shorter, by less than those steps.
  const uint64_t steps =
      network::OutlookSteps(usable - std::min<size_t>(usable, network::OutlookSteps(usable)));
  const uint64_t end = table.end - table.end % steps;
  // The start moves as seldom as the end, though a full history loses a value at each step.
  const uint64_t start = first == table.first() && first > 0 ? first + steps - 1 - table.end % steps : first;
  return {std::max(start, end - std::min<uint64_t>(end, network::kLongestContext)), end};
}

std::span<const double> ReadContext(const Table& table, ContextSpan span) {
  const size_t slots = std::min<size_t>(span.end - span.first, network::kLongestContext);
  const std::span<const double> values = table.target.first(span.end - table.first()).last(slots);
  assert(!std::isnan(values.back()));
  if (table.unbroken >= table.end - span.end + slots) return values;

  size_t kept = 0;
  for (size_t count = 1, missing = 0; count <= slots; ++count) {
    if (std::isnan(values[slots - count])) {
      ++missing;
    } else if (kValuesPerMissing * missing <= count) {
      kept = count;
    }
  }
  if (kept < std::min(slots, kEnoughValues)) return {};

  thread_local std::vector<double> bridged;
  bridged.assign(values.end() - static_cast<ptrdiff_t>(kept), values.end());
  for (size_t before = 0, after = 1; after < kept; ++after) {
    if (std::isnan(bridged[after])) continue;
    for (size_t i = before + 1; i < after; ++i)
      bridged[i] =
          std::lerp(bridged[before], bridged[after], static_cast<double>(i - before) / (after - before));
    before = after;
  }
  return bridged;
}

}  // namespace takens
