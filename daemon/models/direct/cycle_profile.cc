#include "models/direct/cycle_profile.h"

#include <algorithm>
#include <tuple>

#include "archive/archive.h"
#include "models/forecast_cache.h"
#include "numerics/vectors.h"

namespace takens {

constexpr uint32_t kLeastUntrimmed = 16;    // Tuned: so many cycles need no trimming.
constexpr uint32_t kTrimmedPart = 3;        // Tuned: one cycle in so many is dropped at each end.
constexpr size_t kCachedAhead = 32;         // Tuned: slots computed before they are needed.
constexpr double kLongestSavedCycle = 1e9;  // A sanity bound.
constexpr uint32_t kMostSavedCycles = 32;   // A sanity bound.

void CycleProfile::Write(std::span<const double> values, size_t first, std::span<double> out) const {
  thread_local std::vector<double> table;
  const size_t width = out.size();
  table.resize(cycles * width);
  for (size_t row = 0; row < cycles; ++row) {
    const size_t lag = Lag(row + 1);
    const size_t absent = std::min(lag - std::min(lag, first), width);
    std::fill_n(&table[row * width], absent, NAN);
    if (absent < width)
      std::copy_n(&values[first + absent - lag], width - absent, &table[row * width + absent]);
  }
  if (AnyNan(table.data(), table.size())) {
    // The cycles that are present are repeated in turn to fill the absent ones.
    for (size_t column = 0; column < width; ++column) {
      size_t present = 0;
      for (size_t row = 0; row < cycles; ++row) {
        if (!std::isnan(table[row * width + column]))
          table[present++ * width + column] = table[row * width + column];
      }
      for (size_t row = present; row < cycles; ++row) {
        table[row * width + column] = present == 0 ? NAN : table[(row - present) * width + column];
      }
    }
  }

  // The mean of the middle third is as robust as the median and less noisy.
  const size_t dropped = cycles < kLeastUntrimmed ? cycles / kTrimmedPart : 0;
  if (dropped > 0) numerics::SortColumns(table, width);
  const double share = 1.0 / (cycles - 2 * dropped);
  std::ranges::fill(out, 0);
  for (size_t row = dropped; row < cycles - dropped; ++row) {
    for (size_t column = 0; column < width; ++column) out[column] += share * table[row * width + column];
  }
}

std::span<const double> CycleProfile::Latest(const Table& table, size_t leads) const {
  std::vector<ForecastCache::Profile>& entries = table.cache->profiles;
  auto entry = std::ranges::find_if(entries, [&](const ForecastCache::Profile& other) {
    return other.period == period && other.cycles == cycles && other.delay == delay;
  });
  const bool asked_before = entry != entries.end();
  if (!asked_before) {
    entry = std::ranges::find(entries, 0U, &ForecastCache::Profile::cycles);
    if (entry == entries.end()) entry = entries.emplace(entry);
    std::tie(entry->period, entry->cycles, entry->delay) = std::tie(period, cycles, delay);
  }

  const uint64_t first = table.end - kAnomalySpan;
  const size_t count = kAnomalySpan + std::min(leads, steps());
  std::vector<double>& values = entry->values;
  const bool usable = asked_before && entry->oldest == table.first() && first - entry->first <= values.size();
  if (!usable || first + count > entry->first + values.size()) {
    values.erase(values.begin(), usable ? values.begin() + (first - entry->first) : values.end());
    entry->oldest = table.first();
    entry->first = first;
    const size_t kept = values.size();
    const size_t wanted = std::min(count + (asked_before ? kCachedAhead : 0), kAnomalySpan + Lag(1));
    values.reserve(wanted);
    values.resize(wanted);
    Write(table.target, first + kept - table.first(), std::span(values).subspan(kept));
  }
  return std::span(values).subspan(first - entry->first, count);
}

void CycleProfile::Transfer(Archive& archive) {
  archive(1, period)(2, cycles)(3, delay);
  archive.Require(period >= 1 && period < kLongestSavedCycle && delay >= 0 && delay < kLongestSavedCycle &&
                      cycles > 0 && cycles <= kMostSavedCycles,
                  "a profile is invalid");
}

}  // namespace takens
