#include "models/iterated/linear_run.h"

#include <cassert>

#include "models/forecast_cache.h"
#include "numerics/linear_prediction.h"

namespace takens {
namespace {

constexpr size_t kRoundSteps = 32;  // Tuned: the cached sums are renewed at multiples of this.

size_t WholeBlocks(size_t count) {
  return (count + numerics::kTapBlock - 1) / numerics::kTapBlock * numerics::kTapBlock;
}

}  // namespace

void LinearRun::Write(const Table& table, std::span<double> out) const {
  assert(!weights.empty() && table.target.size() >= window());
  thread_local struct {
    std::vector<double> run;
    ForecastCache::PartialSums partial;
  } scratch;
  std::vector<double>& run = scratch.run;
  const size_t leads = WholeBlocks(out.size());
  const size_t age = window() <= 2 * kRoundSteps ? window() : table.end % kRoundSteps;
  // Lays out `size` slots before the origin and `ahead` after. Those from `oldest` to `newest` steps old get
  // their values, and the others 0.
  const auto lay_out = [&](size_t size, size_t ahead, size_t oldest, size_t newest) {
    run.assign(size + ahead, 0);
    const double* from = std::to_address(table.target.end()) - oldest;
    std::transform(from, from + (oldest - newest), &run[size - oldest],
                   [&](double value) { return value - mean; });
  };

  ForecastCache::PartialSums& partial =
      table.cache && age < window() ? table.cache->partial : scratch.partial;
  const bool cached = &partial != &scratch.partial;
  if (age == window()) {
    partial.first = table.end;
    partial.sums.assign(leads, intercept);
  } else if (!cached || partial.taps != weights.size() || partial.end != table.end - age ||
             table.end + leads > partial.first + partial.sums.size()) {
    partial.taps = weights.size();
    partial.end = table.end - age;
    partial.first = table.end;
    partial.sums.resize(cached ? WholeBlocks(leads + kRoundSteps - 1 - age) : leads);
    lay_out(window(), partial.sums.size(), window(), age);
    numerics::SumTaps(weights, delay, run.data(), window(), partial.sums);
    for (double& sum : partial.sums) sum += intercept;
  }

  const std::span<const double> near = weights.last(std::min(weights.size(), (age + leads) / delay + 1));
  const size_t known = std::max((near.size() - 1) * delay + 1, age);
  lay_out(known, leads, age, 0);
  numerics::IterateTaps(near, delay, std::span(partial.sums).subspan(table.end - partial.first, leads),
                        run.data(), known);
  for (size_t lead = 0; lead < out.size(); ++lead) out[lead] = mean + run[known + lead];
}

}  // namespace takens
