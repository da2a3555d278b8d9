#include "models/linear_run.h"

#include "models/forecast_cache.h"
#include "numerics/linear_prediction.h"

namespace takens {
namespace {

constexpr size_t kRoundSteps = 32;

size_t WholeBlocks(size_t count) {
  return (count + numerics::kTapBlock - 1) / numerics::kTapBlock * numerics::kTapBlock;
}

}  // namespace

void LinearRun::Write(const Table& table, std::span<double> out) const {
  thread_local struct {
    std::vector<double> run;
    ForecastCache::Echo echo;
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

  ForecastCache::Echo& echo = table.cache && age < window() ? table.cache->echo : scratch.echo;
  const bool noted = &echo != &scratch.echo;
  if (age == window()) {
    echo.first = table.end;
    echo.sums.assign(leads, intercept);
  } else if (!noted || echo.taps != weights.size() || echo.end != table.end - age ||
             table.end + leads > echo.first + echo.sums.size()) {
    echo.taps = weights.size();
    echo.end = table.end - age;
    echo.first = table.end;
    echo.sums.resize(noted ? WholeBlocks(leads + kRoundSteps - 1 - age) : leads);
    lay_out(window(), echo.sums.size(), window(), age);
    numerics::SumTaps(weights, delay, run.data(), window(), echo.sums);
    for (double& sum : echo.sums) sum += intercept;
  }

  const std::span<const double> near = weights.last(std::min(weights.size(), (age + leads) / delay + 1));
  const size_t known = std::max((near.size() - 1) * delay + 1, age);
  lay_out(known, leads, age, 0);
  numerics::IterateTaps(near, delay, std::span(echo.sums).subspan(table.end - echo.first, leads), run.data(),
                        known);
  for (size_t lead = 0; lead < out.size(); ++lead) out[lead] = mean + run[known + lead];
}

}  // namespace takens
