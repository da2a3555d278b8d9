#include "forecast/regime.h"

#include <cmath>
#include <ranges>

#include "forecast/change_detector.h"
#include "models/iterated/autoregression.h"

namespace takens {
namespace {

// All tuned.
constexpr size_t kFewestRecentSteps = 48;
constexpr size_t kFewestRecentReadings = 32;
constexpr size_t kFewestStepsToSearch = 384;
constexpr size_t kTestedParts = 4;  // The last of so many parts of the recent steps is forecast,
constexpr size_t kTestedOrigins = 64;
constexpr size_t kStepsPerTestedLead = 16;  // over a number of leads that grows with them.
constexpr size_t kMostTestedLeads = 16;
constexpr double kErrorToConfirm = 0.3;  // Of a change that was found in bulk.
constexpr size_t kMostOnsetDoubt = 32;   // In steps, and at most one of those parts.

// Whether a fit to the `recent` steps forecasts their end with under `share` of the error of a fit to the
// first `rival` steps of the series. Neither sees that end.
bool RecentStepsWin(const Series& series, size_t recent, size_t rival, double share) {
  if (recent < kFewestRecentSteps || recent >= series.size()) return false;
  const size_t tested = recent / kTestedParts;
  const size_t split = series.size() - tested;
  const size_t leads = std::min(recent / kStepsPerTestedLead, kMostTestedLeads);
  const std::vector<size_t> origins = series.Origins(1, leads, split, kTestedOrigins);
  const Series since = series.Head(split).Tail(recent - tested);
  if (origins.empty() || since.observed() < kFewestRecentReadings) return false;
  const auto error = [&](const Series& learned) {
    return MeanError(Autoregression::LowOrder(learned), series, origins, leads);
  };
  return error(since) < share * error(series.Head(std::min(rival, split)));
}

}  // namespace

size_t StepsClearOf(size_t changed_steps) {
  return changed_steps - std::min(changed_steps / kTestedParts, kMostOnsetDoubt);
}

size_t StepsWorthLearning(const Series& series, size_t changed_steps, double share) {
  const size_t recent = StepsClearOf(changed_steps);
  return RecentStepsWin(series, recent, series.size(), share) ? recent : series.size();
}

// The detector hears the errors that a fit to the first half would have made live.
std::optional<size_t> FindChange(const Series& series) {
  if (series.size() < kFewestStepsToSearch) return std::nullopt;
  const size_t half = series.size() / 2;
  const Autoregression earlier = Autoregression::LowOrder(series.Head(half));
  const double resolution = ErrorResolution(series.standard().scale, series.standard().mean);
  ChangeDetector detector;
  std::vector<size_t> onsets;
  for (const size_t origin : series.Origins(1, 1, half / kTestedParts)) {
    const double error = std::abs(earlier.Next(series.Before(origin)) - series.values()[origin]);
    const bool was_active = detector.active();
    if (std::isfinite(error)) detector.Note(error, resolution);
    if (detector.active() && !was_active && origin >= half) onsets.push_back(origin);
  }
  for (const size_t onset : std::views::reverse(onsets)) {
    const size_t steps = series.size() - onset;
    if (RecentStepsWin(series, StepsClearOf(steps), onset, kErrorToConfirm)) return steps;
  }
  return std::nullopt;
}

}  // namespace takens
