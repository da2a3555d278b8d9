#include "models/reservoir_ridge.h"

#include "archive/archive.h"
#include "models/free_run.h"
#include "numerics/least_squares.h"
#include "numerics/random.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

constexpr size_t kWashout = 100;
constexpr double kBound = 8;

}  // namespace

Fit ReservoirRidge::Train(const FitRequest& request) {
  const Series& series = request.series;
  if (series.constant() || series.observed() < 512 || series.typical_run() < 3 * kWashout) return nullptr;
  const Determinism& test = request.determinism();
  const auto* earlier = request.Earlier<ReservoirRidge>();
  if (!earlier && !test.promising) return nullptr;

  ReservoirRidge best = earlier ? *earlier : ReservoirRidge();
  best.standard_ = series.standard();
  if (!earlier) best.shape_ = {.leak = std::min(1.0, 2.5 / test.time), .radius = 0.7, .input = 0.4};
  best.shape_.units = 192;
  best.shape_.seed = request.seed;
  const size_t leads = FreeRunScore::Leads(test.time, series.size());
  const size_t rows = 2000;
  double least = best.Learn(request, rows, leads, false);
  const auto beats_linear = [&](double factor) {
    return std::isfinite(least) &&
           MeanError(best, series, test.origins, test.leads) < factor * test.linear_error;
  };
  if (!earlier && !beats_linear(1.0)) return nullptr;
  numerics::Random random(request.seed);
  for (int trial = 0; trial < (series.observed() < rows ? 3 : 6) && request.proceed(); ++trial) {
    ReservoirRidge candidate = best.Mutated(earlier ? 0.6 : 1, random.Next());
    if (const double loss = candidate.Learn(request, rows, leads, false); loss < least) {
      least = loss;
      best = std::move(candidate);
    }
  }
  if (!beats_linear(0.6)) return nullptr;

  // The reservoir grows with the history for as long as size is what limits it.
  const int earlier_units = earlier ? earlier->shape_.units : 0;
  const int room = std::min<size_t>(series.observed() / 8, 1024);
  const int grown = best.growing_ ? std::max(earlier_units * 5 / 4, room / 2) : earlier_units;
  best.shape_.units = std::max(std::min(grown, room) / 16 * 16, 288);
  const double loss = best.Learn(request, 16384, leads, true);
  if (!std::isfinite(loss)) return nullptr;
  best.growing_ = loss < least - 0.15;
  return std::make_unique<ReservoirRidge>(std::move(best));
}

ReservoirRidge ReservoirRidge::Mutated(double reach, uint64_t seed) const {
  numerics::Random random(seed);
  const auto nudge = [&](double& value, double size, double low, double high) {
    if (random.Below(3) != 0) value = std::clamp(value * std::exp(reach * size * random.Bell()), low, high);
  };
  ReservoirRidge other = *this;
  nudge(other.shape_.leak, 0.7, 0.01, 1);
  nudge(other.shape_.radius, 0.6, 0.05, 1.8);
  nudge(other.shape_.input, 1, 0.02, 4);
  nudge(other.shape_.bias, 0.8, 0.05, 3);
  nudge(other.dither_, 4, 1e-10, 1e-2);
  return other;
}

double ReservoirRidge::Learn(const FitRequest& request, size_t rows, size_t leads, bool finish) {
  const Series& series = request.series;
  const size_t split =
      series.size() - std::min<size_t>(series.size() - series.held_back_from(), 1200 + leads);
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
      return i % 256 != 0 || request.proceed();
    });
    return origins.size();
  };
  if (learn_up_to(split) < units / 2 || !request.proceed()) return INFINITY;

  const std::vector<size_t> origins = series.Origins(kWashout, leads, split, finish ? 32 : 20);
  if (origins.empty()) return INFINITY;
  std::vector<std::vector<double>> starts;
  std::vector<double> clean = state;
  for (size_t at = position; const size_t origin : origins) {
    for (; at < origin; ++at) feed(clean, at, 0);
    starts.push_back(clean);
  }
  std::vector<double> truth(series.size() - split);
  for (size_t i = 0; i < truth.size(); ++i) truth[i] = standard_.From(series.Target(split + i));

  // The penalty walks downhill from where it was.
  std::vector<double> run(leads);
  double least = INFINITY;
  std::vector<double> errors;
  const auto improves = [&](double alpha) {
    if (alpha < 1e-22 || alpha > 100 || !request.proceed()) return false;
    std::vector<double> readout = regression.Solve(alpha);
    FreeRunScore score;
    std::vector<double> sums(leads);
    for (size_t i = 0; i < origins.size(); ++i) {
      const auto future = std::span(truth).subspan(origins[i] - split, leads);
      const size_t made = reservoir_.RunFree(starts[i], readout, kBound, run);
      score.Add(std::span(run).first(made), future);
      for (size_t lead = 0; lead < leads; ++lead) {
        const double error = lead < made ? std::abs(run[lead] - future[lead]) : 1;
        sums[lead] += std::isnan(error) ? sums[lead] / (i + 1)
                                        : standard_.scale * std::min(error, 2.0) / origins.size();
      }
    }
    if (!(score.loss() < least)) return false;
    least = score.loss();
    alpha_ = alpha;
    readout_ = std::move(readout);
    errors = std::move(sums);
    return true;
  };
  const double start = alpha_;
  if (!improves(start)) return INFINITY;
  while (improves(alpha_ / 30.0)) {
  }
  if (alpha_ == start) {
    while (improves(alpha_ * 30.0)) {
    }
  }
  // Errors go on growing at the same exponential rate beyond the leads that were tried.
  const double growth = std::pow(errors.back() / (errors[leads / 4] + 1e-200), 1.0 / leads);
  while (growth > 1 && errors.back() < 0.8 * standard_.scale &&
         errors.size() < std::min(request.horizon, 16 * leads)) {
    errors.push_back(growth * errors.back());
  }
  spreads_ = SpreadCurve(std::move(errors), standard_.scale);
  if (!finish) return least;
  learn_up_to(series.size());
  readout_ = regression.Solve(alpha_);
  return least;
}

void ReservoirRidge::Track(double value, std::span<double> memory) const {
  const std::span<double> state = memory.first(shape_.units);
  double input = standard_.From(value);
  if (std::isnan(value))
    input = std::clamp(numerics::Dot(state, readout_.data()) + readout_.back(), -kBound, kBound);
  reservoir_.Step(input, state);
  ++memory.back();
}

size_t ReservoirRidge::Forecast(const Table& /*table*/, std::span<const double> memory, Outlook out) const {
  if (!(memory.back() >= kWashout)) return 0;
  const size_t made = reservoir_.RunFree(memory.first(shape_.units), readout_, kBound, out.values);
  for (double& value : out.values.first(made)) value = standard_.To(value);
  spreads_.Write(out.spreads);
  return made == out.size() ? made : made / 2;
}

void ReservoirRidge::Transfer(Archive& archive) {
  archive(1, standard_)(2, shape_.units)(3, shape_.leak)(4, shape_.radius)(5, shape_.input)(6, shape_.bias)(
      7, shape_.seed)(8, dither_)(9, alpha_)(10, growing_)(11, readout_)(12, spreads_);
  archive.Require(shape_.units >= 8 && std::ssize(readout_) - 1 == shape_.units,
                  "a readout does not match its reservoir");
  if (archive.loading()) reservoir_ = numerics::Reservoir(shape_);
}

}  // namespace takens
