#include "models/analogues.h"

#include <numeric>

#include "archive/archive.h"
#include "models/forecast_cache.h"
#include "numerics/vectors.h"
#include "numerics/window_search.h"

namespace takens {
namespace {

double AnalogueError(const Analogues& analogues, const FitRequest& request, std::span<const size_t> origins) {
  const Series& series = request.series;
  std::vector<double> values(request.reach());
  std::vector<double> spreads(values.size());
  double sum = 0;
  for (const size_t origin : origins) {
    ForecastCache notes;
    Table table = series.Before(origin);
    table.cache = &notes;
    const bool made = analogues.Predict(table, series.standard().scale, values.size(), {values, spreads});
    for (size_t lead = 0; lead < values.size(); ++lead) {
      const double target = series.Target(origin + lead);
      if (!std::isnan(target)) sum += made ? std::abs(values[lead] - target) : 2 * series.standard().scale;
    }
  }
  return sum;
}

}  // namespace

bool Analogues::Predict(const Table& table, double scale, size_t reach, Outlook out) const {
  const size_t unbroken = std::min(table.unbroken, table.target.size());
  if (table.target.size() < length) return false;
  // A long match stays one for a while, so the search is made only at round steps.
  const size_t refresh = std::max<size_t>(length / 16, 1);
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
  // In a fleet these rows are far from the processor, and are best fetched all at once.
  for (const numerics::WindowMatch& match : matches) {
    for (size_t lead = 0; lead < leads; lead += 8) __builtin_prefetch(&table.target[match.end + age + lead]);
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
  const double mismatch = 0.25 * scale * std::sqrt(std::max(matches[0].distance, 0.0));
  const size_t low = (found - 1) / 2 - (found >= 5 ? 1 : 0);
  for (size_t lead = 0; lead < leads; ++lead) {
    const double middle = rank(found / 2, lead);
    out.values[lead] =
        middle + (rank(low, lead) + rank(found - 1 - low, lead) - 2 * middle) / (2 + found % 2);
    out.spreads[lead] = 0.5 * (rank(found - 1 - found / 5, lead) - rank(found / 5, lead)) + mismatch;
  }
  return true;
}

void Analogues::Transfer(Archive& archive) {
  archive(1, length)(2, count)(3, shifted)(4, persistence)(5, staleness);
  archive.Require(length > 0 && length <= 4096 && count > 0 && count <= kMost, "a window search is invalid");
}

Analogues ChooseAnalogues(const FitRequest& request) {
  const size_t longest = std::clamp<size_t>(request.series.typical_run() / 6, 2, 1024);
  const std::vector<size_t> origins = request.HeldBack(longest, 144);
  Analogues best{.length = origins.empty() ? static_cast<uint32_t>(std::min<size_t>(longest, 32)) : 2,
                 .count = 11U,
                 .persistence = 0.8,
                 .staleness = 4e-4};
  double least = AnalogueError(best, request, origins);
  const auto consider = [&](Analogues candidate) {
    if (!request.proceed()) return;
    const double error = AnalogueError(candidate, request, origins);
    if (error >= least) return;
    least = error;
    best = candidate;
  };
  const auto vary = [&]<class T>(T Analogues::* setting, std::initializer_list<T> values) {
    for (const T value : values) {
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
  vary(&Analogues::staleness, {0.0, 3e-3});
  vary(&Analogues::persistence, {0.0, 0.95, 0.99});
  vary(&Analogues::count, {5U, 19U});
  return best;
}

}  // namespace takens
