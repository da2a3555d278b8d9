#include "forecast/regime.h"

#include <numeric>

#include "models/autoregression.h"

namespace takens {
namespace {

constexpr size_t kFewestSteps = 48;
constexpr double kLeastLogRise = 0.5;

// Whether the last quarter of the `recent` steps is forecast with under `share` of the error by a fit to
// their other three quarters, than by a fit to the first `rival` steps of the series, as far as they precede
// it.
bool RecentStepsWin(const Series& series, size_t recent, size_t rival, double share) {
  if (recent < kFewestSteps || recent >= series.size()) return false;
  const size_t split = series.size() - recent / 4;
  const size_t leads = std::min<size_t>(recent / 16, 16);
  const std::vector<size_t> origins = series.Origins(1, leads, split, 64);
  const Series since = series.Head(split).Tail(recent - recent / 4);
  if (origins.empty() || since.observed() < 32) return false;
  const auto error = [&](const Series& learned) {
    return MeanError(Autoregression::Brief(learned), series, origins, leads);
  };
  return error(since) < share * error(series.Head(std::min(rival, split)));
}

}  // namespace

size_t StepsWorthLearning(const Series& series, size_t changed_steps, double share) {
  const size_t recent = StepsClearOf(changed_steps);
  return RecentStepsWin(series, recent, series.size(), share) ? recent : series.size();
}

std::optional<size_t> FindChange(const Series& series) {
  const size_t size = series.size();
  if (size < 8 * kFewestSteps) return std::nullopt;
  const Autoregression earlier = Autoregression::Brief(series.Head(size / 2));
  std::vector<double> errors;
  std::vector<size_t> origins;
  for (const size_t origin : series.Origins(1, 1, size / 4)) {
    errors.push_back(std::abs(earlier.Next(series.Before(origin)) - series.values()[origin]));
    origins.push_back(origin);
  }
  const auto count = static_cast<double>(errors.size());
  const double floor = 0.05 * std::reduce(errors.begin(), errors.end()) / count;
  if (!(floor > 0)) return std::nullopt;
  for (double& error : errors) error = std::log(error + floor);

  // The likeliest onset is where the errors' logarithms after it stand highest above their mean.
  const double mean = std::reduce(errors.begin(), errors.end()) / count;
  double excess = 0;
  double highest = 0;
  size_t onset = errors.size();
  for (size_t i = errors.size() - 1; i > 0 && origins[i] >= size / 2; --i) {
    excess += errors[i] - mean;
    const double evidence = excess / std::sqrt(static_cast<double>(i * (errors.size() - i)));
    if (evidence <= highest) continue;
    highest = evidence;
    onset = i;
  }

  // Bursts of error that come and go are part of the signal.
  const size_t length = errors.size() - onset;
  std::vector<double> sums(errors.size() + 1);
  std::partial_sum(errors.begin(), errors.end(), sums.begin() + 1);
  const double latest = sums.back() - sums[onset];
  for (size_t end = length; end <= onset; ++end) {
    if (sums[end] - sums[end - length] > latest - kLeastLogRise * length) return std::nullopt;
  }
  const size_t changed_steps = length > 0 ? size - origins[onset] : 0;
  if (!RecentStepsWin(series, StepsClearOf(changed_steps), size - changed_steps, 0.3)) return std::nullopt;
  return changed_steps;
}

}  // namespace takens
