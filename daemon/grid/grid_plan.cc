#include "grid/grid_plan.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "series/times.h"
#include "text/duration.h"

namespace takens {
namespace {

// Steps that people choose, in rising order. Those up to a day divide it.
constexpr auto kRoundSteps = [] {
  std::array<int64_t, 57> steps{};
  size_t count = 0;
  for (int64_t decade = 1; decade < kSecondNs; decade *= 10) {
    for (int64_t digit : {1, 2, 5}) steps[count++] = digit * decade;
  }
  for (int64_t unit : {kSecondNs, kMinuteNs}) {
    for (int64_t number : {1, 2, 3, 5, 10, 15, 20, 30}) steps[count++] = number * unit;
  }
  for (int64_t hours : {1, 2, 3, 4, 6, 8, 12}) steps[count++] = hours * kHourNs;
  for (int64_t days : {1, 2, 7, 14, 28, 91}) steps[count++] = days * kDayNs;
  steps[count] = kMaxStepNs;
  return steps;
}();

template <class Test>
int64_t FirstRoundStep(Test suits) {
  return *std::find_if(kRoundSteps.begin(), kRoundSteps.end() - 1,
                       [&](int64_t step) { return suits(static_cast<double>(step)); });
}

bool IsNearlyWhole(double ratio) { return ratio > 0.5 && std::abs(ratio - std::round(ratio)) < 0.07; }

// Months differ in length, so intervals that are all multiples of one are not months.
std::optional<int64_t> MonthlyStep(const Cadence& cadence) {
  constexpr double kMostOffNs = 1.5 * kDayNs;  // Derived: January and February have a mean of 29.5 days.
  const int64_t step_ns =
      Rounded(std::min<double>(cadence.interval_ns, kMaxStepNs) / kMeanMonthNs) * kMeanMonthNs;
  const bool near = step_ns > 0 && std::abs(cadence.interval_ns - static_cast<double>(step_ns)) <= kMostOffNs;
  return near && cadence.finest_ns != cadence.interval_ns ? std::optional(step_ns) : std::nullopt;
}

// The sensor's own step: a round one, if its jitter leaves that in doubt.
int64_t SensorStep(const Cadence& cadence) {
  if (const std::optional<int64_t> months_ns = MonthlyStep(cadence)) return *months_ns;
  const double doubt = std::min(cadence.error_ns, 0.06 * cadence.interval_ns);
  const int64_t round = RoundStepAtMost(cadence.interval_ns + doubt);
  if (static_cast<double>(round) >= cadence.interval_ns - doubt) return round;
  return std::min(Rounded(cadence.interval_ns), kMaxStepNs);
}

GridPlan NaturalPlan(const Cadence& cadence, bool hold) {
  if (hold) return {RoundStepAtMost(cadence.finest_ns), Placement::kBinned};
  if (cadence.regular) {
    return {SensorStep(cadence), cadence.crowded ? Placement::kGathered : Placement::kLocked};
  }
  return {FirstRoundStep([&](double step) { return step >= 1.25 * cadence.interval_ns; }),
          Placement::kGathered};
}

Placement PlacementOn(int64_t step_ns, const Cadence& cadence, bool hold) {
  const double ratio = cadence.interval_ns / static_cast<double>(step_ns);
  if (cadence.crowded) return Placement::kGathered;
  if (hold) return ratio < 0.9 ? Placement::kGathered : Placement::kBinned;
  if (cadence.regular && IsNearlyWhole(ratio)) return Placement::kLocked;
  return ratio < (cadence.regular ? 1 : 3) ? Placement::kGathered : Placement::kBinned;
}

GridPlan ChooseStep(const Cadence& cadence, const GridRules& rules) {
  if (rules.step_ns) return {*rules.step_ns, PlacementOn(*rules.step_ns, cadence, rules.hold)};

  GridPlan natural = NaturalPlan(cadence, rules.hold);
  const double least_ns = static_cast<double>(rules.horizon_ns) / kMaxChosenLeads;
  const auto natural_ns = static_cast<double>(natural.step_ns);
  if (natural_ns >= least_ns) return natural;
  // Slots that gather one sample or two by turns would add a beat of their own.
  const int64_t step_ns = FirstRoundStep([&](double step) {
    return step >= least_ns && step > 1.5 * natural_ns &&
           (step >= 4 * natural_ns || IsNearlyWhole(step / natural_ns));
  });
  return {step_ns, PlacementOn(step_ns, cadence, rules.hold)};
}

}  // namespace

int64_t RoundStepAtMost(double most_ns) {
  return *(std::upper_bound(kRoundSteps.begin() + 1, kRoundSteps.end(), Rounded(most_ns)) - 1);
}

GridPlan ChoosePlan(const Cadence& cadence, const GridRules& rules) {
  GridPlan plan = ChooseStep(cadence, rules);
  if (plan.step_ns % kDayNs == 0 || plan.step_ns % kMeanMonthNs == 0) plan.zone = rules.zone;
  return plan;
}

}  // namespace takens
