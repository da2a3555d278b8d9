#include "models/iterated/reservoir_ridge.h"

#include <cassert>

#include "archive/archive.h"
#include "models/iterated/penalty_search.h"
#include "numerics/least_squares.h"
#include "numerics/random.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

// All tuned, unless said otherwise. Values and errors are in standard deviations.
constexpr size_t kWashout = 100;  // The steps that a reservoir takes to forget its start.
constexpr double kBound = 8;      // A free run ends beyond it.
constexpr size_t kLeastValues = 512;
constexpr size_t kWashouts = 3;  // In the typical run.
constexpr double kLeakPerRadian = 2.5, kFirstRadius = 0.7, kFirstInput = 0.4;
constexpr double kSlowLeak = 0.35;  // Over the first.
constexpr int kTrialUnits = 192;    // Settings are tried on a reservoir of this size.
constexpr size_t kTrialRows = 2000, kFinalRows = 16384;
constexpr int kTrials = 6, kTrialsIfShort = 3;
constexpr double kRefitMutation = 0.6;       // The size of a refit's mutations, over the first fit's.
constexpr double kMostReservoirError = 0.6;  // Over a linear model's.
constexpr int kLeastFinalUnits = 288, kMostFinalUnits = 1024, kUnitsGrain = 16;
constexpr size_t kValuesPerUnit = 8;
constexpr double kUnitsGrowth = 1.25;  // At each refit,
constexpr double kGrowthGain = 0.15;   // while the full size lowers the free-run loss by this.
constexpr size_t kTrialRuns = 20, kFinalRuns = 32;
constexpr size_t kReservoirRowsPerPoll = 256;  // Between calls of FitRequest::proceed.
constexpr int kLeastSavedUnits = 8;            // A sanity bound.
// A mutation spares one setting in kSparedOneIn, and multiplies the others by exp(size * a normal draw).
struct MutationRange {
  double size, low, high;
};
constexpr MutationRange kLeakRange{0.7, 0.01, 1}, kRadiusRange{0.6, 0.05, 1.8}, kInputRange{1, 0.02, 4};
constexpr MutationRange kBiasRange{0.8, 0.05, 3}, kDitherRange{4, 1e-10, 1e-2};
constexpr size_t kSparedOneIn = 3;

}  // namespace

Fit ReservoirRidge::Train(const FitRequest& request) {
  const Series& series = request.series;
  if (series.constant() || series.observed() < kLeastValues || series.typical_run() < kWashouts * kWashout)
    return nullptr;
  const Determinism& test = request.determinism();
  const auto* earlier = request.Earlier<ReservoirRidge>();
  if (!earlier && !test.plausible) return nullptr;

  ReservoirRidge best = earlier ? *earlier : ReservoirRidge();
  best.standard_ = series.standard();
  if (!earlier)
    best.shape_ = {
        .leak = std::min(1.0, kLeakPerRadian / test.time), .radius = kFirstRadius, .input = kFirstInput};
  best.shape_.units = kTrialUnits;
  best.shape_.seed = request.seed;
  double least = best.Learn(request, kTrialRows, false);
  const auto beats_linear = [&](double factor) {
    return std::isfinite(least) &&
           MeanError(best, series, test.origins, test.leads) < factor * test.linear_error;
  };
  if (!earlier && !beats_linear(1.0)) return nullptr;
  numerics::Random random(request.seed);
  for (int trial = 0;
       trial < (series.observed() < kTrialRows ? kTrialsIfShort : kTrials) && request.proceed(); ++trial) {
    ReservoirRidge candidate =
        !earlier && trial == 0 ? best.Slowed() : best.Mutated(earlier ? kRefitMutation : 1, random.Next());
    if (const double loss = candidate.Learn(request, kTrialRows, false); loss < least) {
      least = loss;
      best = std::move(candidate);
    }
  }
  if (!beats_linear(kMostReservoirError)) return nullptr;

  // The reservoir grows with the history for as long as size is what limits it.
  const int earlier_units = earlier ? earlier->shape_.units : 0;
  const int room = std::min<size_t>(series.observed() / kValuesPerUnit, kMostFinalUnits);
  const int grown = best.growing_ ? std::max<int>(earlier_units * kUnitsGrowth, room / 2) : earlier_units;
  best.shape_.units = std::max(std::min(grown, room) / kUnitsGrain * kUnitsGrain, kLeastFinalUnits);
  const double loss = best.Learn(request, kFinalRows, true);
  if (!std::isfinite(loss)) return nullptr;
  best.growing_ = loss < least - kGrowthGain;
  return std::make_unique<ReservoirRidge>(std::move(best));
}

// Bursts make a signal seem quick, while its state must be remembered through the quiet between them.
ReservoirRidge ReservoirRidge::Slowed() const {
  ReservoirRidge other = *this;
  other.shape_.leak *= kSlowLeak;
  return other;
}

ReservoirRidge ReservoirRidge::Mutated(double reach, uint64_t seed) const {
  numerics::Random random(seed);
  const auto nudge = [&](double& value, MutationRange range) {
    if (random.Below(kSparedOneIn) != 0)
      value = std::clamp(value * std::exp(reach * range.size * random.Bell()), range.low, range.high);
  };
  ReservoirRidge other = *this;
  nudge(other.shape_.leak, kLeakRange);
  nudge(other.shape_.radius, kRadiusRange);
  nudge(other.shape_.input, kInputRange);
  nudge(other.shape_.bias, kBiasRange);
  nudge(other.dither_, kDitherRange);
  return other;
}

double ReservoirRidge::Learn(const FitRequest& request, size_t rows, bool finish) {
  const Series& series = request.series;
  const PenaltySearch search(request, kWashout, finish ? kFinalRuns : kTrialRuns);
  const size_t split = search.split();
  const size_t units = shape_.units;
  reservoir_ = numerics::Reservoir(shape_);
  numerics::RidgeRegression regression(units);
  numerics::Random random(shape_.seed);
  std::vector<double> state(units);
  size_t position = split - std::min(split, rows + kWashout);
  const size_t settled = position + kWashout;
  const auto feed = [&](std::vector<double>& into, size_t at, double dither) {
    const double value = series.values()[at];
    if (!std::isnan(value)) reservoir_.Step(standard_.From(value) + dither * random.Bell(), into);
  };
  const auto learn_up_to = [&](size_t end) {
    const Series head = series.Head(end);
    const std::vector<size_t> origins = head.Origins(kWashout, 1, std::max(settled, position));
    regression.Add(origins.size(), [&](size_t i, std::span<double> row) {
      for (; position < origins[i]; ++position) feed(state, position, dither_);
      std::ranges::copy(state, row.begin());
      row.back() = standard_.From(series.values()[position]);
      return i % kReservoirRowsPerPoll != 0 || request.proceed();
    });
    return origins.size();
  };
  if (learn_up_to(split) < units / 2 || !request.proceed()) return INFINITY;

  std::vector<std::vector<double>> starts;
  std::vector<double> clean = state;
  for (size_t at = position; const size_t origin : search.origins()) {
    for (; at < origin; ++at) feed(clean, at, 0);
    starts.push_back(clean);
  }
  PenaltySearch::Choice choice = search.Choose(
      regression, alpha_, [&](size_t i, std::span<const double> readout, std::span<double> run) {
        return reservoir_.RunFree(starts[i], readout, kBound, run);
      });
  if (!std::isfinite(choice.loss)) return INFINITY;
  alpha_ = choice.alpha;
  readout_ = std::move(choice.weights);
  spreads_ = std::move(choice.spreads);
  if (finish) {
    learn_up_to(series.size());
    readout_ = regression.Solve(alpha_);
  }
  return choice.loss;
}

void ReservoirRidge::Track(double value, std::span<double> memory) const {
  assert(memory.size() == memory_size());
  const std::span<double> state = memory.first(shape_.units);
  double input = standard_.From(value);
  if (std::isnan(value))
    input = std::clamp(numerics::Dot(state, readout_.data()) + readout_.back(), -kBound, kBound);
  reservoir_.Step(input, state);
  ++memory.back();
}

size_t ReservoirRidge::Forecast(const Table& /*table*/, std::span<const double> memory,
                                ForecastSpan out) const {
  if (!(memory.back() >= kWashout)) return 0;
  const size_t made = reservoir_.RunFree(memory.first(shape_.units), readout_, kBound, out.values);
  for (double& value : out.values.first(made)) value = standard_.To(value);
  spreads_.Write(out.spreads);
  return made == out.size() ? made : made / 2;
}

void ReservoirRidge::Transfer(Archive& archive) {
  archive(1, standard_)(2, shape_.units)(3, shape_.leak)(4, shape_.radius)(5, shape_.input)(6, shape_.bias)(
      7, shape_.seed)(8, dither_)(9, alpha_)(10, growing_)(11, readout_)(12, spreads_);
  archive.Require(shape_.units >= kLeastSavedUnits && std::ssize(readout_) - 1 == shape_.units,
                  "a readout does not match its reservoir");
  if (archive.loading()) reservoir_ = numerics::Reservoir(shape_);
}

}  // namespace takens
