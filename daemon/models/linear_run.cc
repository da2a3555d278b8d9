#include "models/linear_run.h"

#include "models/notes.h"
#include "numerics/linear_prediction.h"

namespace takens {
namespace {

constexpr size_t kRoundSteps = 32;

size_t WholeBlocks(size_t count) {
  return (count + numerics::kTapBlock - 1) / numerics::kTapBlock * numerics::kTapBlock;
}

}  // namespace

void LinearRun::Write(const Past& past, std::span<double> out) const {
  thread_local struct {
    std::vector<double> run;
    Notes::Echo echo;
  } scratch;
  std::vector<double>& run = scratch.run;
  const size_t leads = WholeBlocks(out.size());
  const size_t age = window() <= 2 * kRoundSteps ? window() : past.end % kRoundSteps;
  // Lays out `size` slots before the origin and `ahead` after. Those from `oldest` to `newest` steps old get
  // their values, and the others 0.
  const auto lay_out = [&](size_t size, size_t ahead, size_t oldest, size_t newest) {
    run.assign(size + ahead, 0);
    const double* from = std::to_address(past.values.end()) - oldest;
    std::transform(from, from + (oldest - newest), &run[size - oldest],
                   [&](double value) { return value - mean; });
  };

  Notes::Echo& echo = past.notes && age < window() ? past.notes->echo : scratch.echo;
  const bool noted = &echo != &scratch.echo;
  if (age == window()) {
    echo.first = past.end;
    echo.sums.assign(leads, intercept);
  } else if (!noted || echo.taps != weights.size() || echo.end != past.end - age ||
             past.end + leads > echo.first + echo.sums.size()) {
    echo.taps = weights.size();
    echo.end = past.end - age;
    echo.first = past.end;
    echo.sums.resize(noted ? WholeBlocks(leads + kRoundSteps - 1 - age) : leads);
    lay_out(window(), echo.sums.size(), window(), age);
    numerics::SumTaps(weights, delay, run.data(), window(), echo.sums);
    for (double& sum : echo.sums) sum += intercept;
  }

  const std::span<const double> near = weights.last(std::min(weights.size(), (age + leads) / delay + 1));
  const size_t known = std::max((near.size() - 1) * delay + 1, age);
  lay_out(known, leads, age, 0);
  numerics::IterateTaps(near, delay, std::span(echo.sums).subspan(past.end - echo.first, leads), run.data(),
                        known);
  for (size_t lead = 0; lead < out.size(); ++lead) out[lead] = mean + run[known + lead];
}

}  // namespace takens
