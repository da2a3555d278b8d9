#include "models/series.h"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "numerics/random.h"

namespace takens {

constexpr double kLeastVariance = 1e-280;  // Derived: near the least double, with room to divide by it.
constexpr double kWildError = 4;           // Tuned: the cap on an error, in standard deviations.

Series::Series(const Table& table) : table_(table), unbroken_(size() + 1) {
  const std::span<const double> values = table.target;
  const std::span<const Slot> slots = table.slots;
  assert(slots.size() == values.size());
  // Sums run about the first value, so that a large offset costs no digits.
  double pivot = 0;
  double sum = 0;
  double squares = 0;
  std::vector<size_t> runs;
  for (size_t i = 0; i < size(); ++i) {
    if (slots[i] == Slot::kMissing) continue;
    unbroken_[i + 1] = unbroken_[i] + 1;
    if (i + 1 == size() || slots[i + 1] == Slot::kMissing) runs.push_back(unbroken_[i + 1]);
    if (slots[i] != Slot::kObserved) continue;
    if (observed_++ == 0) pivot = values[i];
    sum += values[i] - pivot;
    squares += (values[i] - pivot) * (values[i] - pivot);
  }
  if (observed_ == 0) return;
  const double variance = (squares - sum * sum / observed_) / observed_;
  constant_ = !(variance > kLeastVariance);
  standard_ = {pivot + sum / observed_, constant_ ? 1 : std::sqrt(variance)};

  std::ranges::sort(runs);
  const size_t half = std::reduce(runs.begin(), runs.end()) / 2;
  for (size_t i = 0, covered = 0; covered <= half; covered += runs[i++]) typical_run_ = runs[i];

  held_back_from_ = size();
  for (size_t held = 0; held < observed_ / kHeldBackPart;)
    held += slots[--held_back_from_] == Slot::kObserved ? 1 : 0;
}

Table Series::Part(size_t first, size_t count) const {
  assert(first <= size() && count <= size() - first);
  Table part = table_;
  part.target = table_.target.subspan(first, count);
  part.slots = table_.slots.subspan(first, count);
  part.origin = part.end = table_.first() + first + count;
  part.unbroken = std::min<size_t>(unbroken_[first + count], count);
  return part;
}

std::vector<double> Series::Standardised() const {
  std::vector<double> standardised(size());
  std::ranges::transform(values(), standardised.begin(), [&](double value) { return standard_.From(value); });
  return standardised;
}

std::vector<size_t> Series::Origins(size_t window, size_t leads, size_t from, size_t most) const {
  std::vector<size_t> origins;
  for (size_t origin = std::max(from, window); origin + leads <= size(); ++origin) {
    if (unbroken_[origin + leads] >= window + leads && StepObserved(origin)) {
      origins.push_back(origin);
    }
  }
  if (origins.size() <= most) return origins;

  // One from each stratum, at random: even spacing could fall in step with a cycle.
  numerics::Random random(origins.size());
  for (size_t i = 0; i < most; ++i) {
    const size_t first = i * origins.size() / most;
    origins[i] = origins[first + random.Below((i + 1) * origins.size() / most - first)];
  }
  origins.resize(most);
  return origins;
}

std::vector<double> ErrorByLead(const Model& model, const Series& series, std::span<const size_t> origins,
                                size_t leads) {
  std::vector<double> errors(leads);
  std::vector<double> counts(leads);
  std::vector<double> values(leads);
  std::vector<double> spreads(leads);
  std::vector<double> memory;
  size_t tracked = 0;
  const double cap = kWildError * series.standard().scale;
  for (const size_t origin : origins) {
    const Table table = series.Before(origin);
    if (memory.empty()) {
      memory = model.WarmUp(table);
    } else {
      for (; tracked < origin; ++tracked) model.Track(series.Target(tracked), memory);
    }
    tracked = origin;
    const size_t answered = model.Forecast(table, memory, {values, spreads});
    for (size_t lead = 0; lead < leads; ++lead) {
      const double target = series.Target(origin + lead);
      if (std::isnan(target)) continue;
      const double error = lead < answered ? std::abs(values[lead] - target) : cap / 2;
      errors[lead] += error < cap ? error : cap;
      ++counts[lead];
    }
  }
  for (size_t lead = 0; lead < leads; ++lead) {
    errors[lead] = counts[lead] > 0 ? errors[lead] / counts[lead] : lead > 0 ? errors[lead - 1] : cap;
  }
  return errors;
}

double MeanError(const Model& model, const Series& series, std::span<const size_t> origins, size_t leads) {
  const std::vector<double> errors = ErrorByLead(model, series, origins, leads);
  return std::reduce(errors.begin(), errors.end()) / leads;
}

}  // namespace takens
