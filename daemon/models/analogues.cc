#include "models/analogues.h"

#include <cassert>
#include <numeric>

#include "archive/archive.h"
#include "models/forecast_cache.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

// All tuned, unless said otherwise.
constexpr size_t kRunPerAnalogue = 6;  // The typical run over the longest window tried.
constexpr size_t kLongestMatch = 1024;
constexpr size_t kDefaultAnalogue = 32;           // The window when nothing is held back to choose by.
constexpr size_t kAnalogueOrigins = 144;          // Held back, to score each setting.
constexpr size_t kSearchesPerWindow = 8;          // In the time that a window takes to pass.
constexpr double kMismatchSpread = 0.25;          // Of the best match's distance, added to the spread.
constexpr size_t kLeastToAverage = 5;             // With so many matches, the median takes in its neighbours.
constexpr size_t kTail = 5;                       // The spread leaves out one match in so many at each end.
constexpr size_t kDoublesPerLine = 8;             // Derived: a cache line has 64 bytes.
constexpr uint32_t kLongestSavedAnalogue = 4096;  // A sanity bound.
// The coordinate search starts from these settings, and tries the others in turn.
constexpr Analogues kFirstAnalogues{.count = 11, .persistence = 0.8, .staleness = 4e-4};
constexpr double kOtherStaleness[] = {0.0, 3e-3};
constexpr double kOtherPersistence[] = {0.0, 0.95, 0.99};
constexpr uint32_t kOtherCounts[] = {5, 19};

double AnalogueError(const Analogues& analogues, const FitRequest& request, std::span<const size_t> origins) {
  const Series& series = request.series;
  std::vector<double> values(request.reach());
  std::vector<double> spreads(values.size());
  double sum = 0;
  for (const size_t origin : origins) {
    ForecastCache cache;
    Table table = series.Before(origin);
    table.cache = &cache;
    const bool made = analogues.Predict(table, series.standard().scale, values.size(), {values, spreads});
    for (size_t lead = 0; lead < values.size(); ++lead) {
      const double target = series.Target(origin + lead);
      if (!std::isnan(target)) sum += made ? std::abs(values[lead] - target) : 2 * series.standard().scale;
    }
  }
  return sum;
}

}  // namespace

bool Analogues::Predict(const Table& table, double scale, size_t reach, ForecastSpan out) const {
  assert(table.cache != nullptr && out.size() <= reach);
  const size_t unbroken = std::min(table.unbroken, table.target.size());
  if (table.target.size() < length) return false;
  // A long match stays one for a while, so the search is made only at round steps.
  const size_t refresh = std::max<size_t>(length / kSearchesPerWindow, 1);
  const size_t age = unbroken >= length + table.end % refresh ? table.end % refresh : 0;
  auto& [oldest, searched_end, matches] = table.cache->search;
  if (oldest != table.first() || searched_end != table.end - age) {
    oldest = table.first();
    searched_end = table.end - age;
    matches.resize(count);
    matches.resize(numerics::FindNearestWindows(table.target.first(table.target.size() - age),
                                                {length, reach, shifted, scale, staleness}, matches));
  }

  const size_t leads = out.size();
  // With many streams these rows are out of the CPU cache, so they are fetched together.
  for (const numerics::WindowMatch& match : matches) {
    for (size_t lead = 0; lead < leads; lead += kDoublesPerLine)
      __builtin_prefetch(&table.target[match.end + age + lead]);
  }
  thread_local std::vector<double> futures;
  futures.resize(matches.size() * leads);
  for (size_t lead = 0; lead < leads; ++lead) {
    out.spreads[lead] = lead == 0 ? persistence : persistence * out.spreads[lead - 1];
  }
  // The values since the search carry this share of a window's weight.
  const double older = 1 - static_cast<double>(age) / length;
  const double share = 1 - older * older * older;
  size_t found = 0;
  for (const numerics::WindowMatch& match : matches) {
    const double* future = &table.target[match.end + age];
    if (unbroken < table.target.size() && std::isnan(std::reduce(future - age - 1, future + leads))) continue;
    double offset = match.offset;
    if (shifted && age > 0) {
      const double* latest = std::to_address(table.target.end());
      offset +=
          share * ((std::reduce(latest - age, latest) - std::reduce(future - age, future)) / age - offset);
    }
    const double miss = table.target.back() - future[-1] - offset;
    double* row = &futures[found++ * leads];
    for (size_t lead = 0; lead < leads; ++lead) row[lead] = future[lead] + offset + miss * out.spreads[lead];
  }
  if (found == 0) return false;
  numerics::SortColumns(std::span(futures).first(found * leads), leads);

  const auto rank = [&](size_t i, size_t lead) { return futures[i * leads + lead]; };
  const double mismatch = kMismatchSpread * scale * std::sqrt(std::max(matches[0].distance, 0.0));
  const size_t low = (found - 1) / 2 - (found >= kLeastToAverage ? 1 : 0);
  for (size_t lead = 0; lead < leads; ++lead) {
    const double middle = rank(found / 2, lead);
    out.values[lead] =
        middle + (rank(low, lead) + rank(found - 1 - low, lead) - 2 * middle) / (2 + found % 2);
    out.spreads[lead] = (rank(found - 1 - found / kTail, lead) - rank(found / kTail, lead)) / 2 + mismatch;
  }
  return true;
}

void Analogues::Transfer(Archive& archive) {
  archive(1, length)(2, count)(3, shifted)(4, persistence)(5, staleness);
  archive.Require(length > 0 && length <= kLongestSavedAnalogue && count > 0 && count <= kMost,
                  "a window search is invalid");
}

Analogues ChooseAnalogues(const FitRequest& request) {
  const size_t longest = std::clamp<size_t>(request.series.typical_run() / kRunPerAnalogue, 2, kLongestMatch);
  const std::vector<size_t> origins = request.HeldBack(longest, kAnalogueOrigins);
  Analogues best = kFirstAnalogues;
  best.length = origins.empty() ? std::min<size_t>(longest, kDefaultAnalogue) : 2;
  double least = AnalogueError(best, request, origins);
  const auto consider = [&](Analogues candidate) {
    if (!request.proceed()) return;
    const double error = AnalogueError(candidate, request, origins);
    if (error >= least) return;
    least = error;
    best = candidate;
  };
  const auto vary = [&](auto setting, const auto& values) {
    for (const auto value : values) {
      Analogues candidate = best;
      candidate.*setting = value;
      consider(candidate);
    }
  };

  for (Analogues candidate = best; (candidate.length *= 2) <= longest;) {
    for (const bool shifted : {false, true}) {
      candidate.shifted = shifted;
      consider(candidate);
    }
  }
  vary(&Analogues::staleness, kOtherStaleness);
  vary(&Analogues::persistence, kOtherPersistence);
  vary(&Analogues::count, kOtherCounts);
  return best;
}

}  // namespace takens
