#include "grid/cadence.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

#include "archive/archive.h"
#include "series/times.h"

namespace takens {
namespace {

constexpr double kLatticeTolerance = 0.12;  // In steps.
constexpr int kMostLatticeDivisions = 4;

// The intervals within half of the typical one.
struct Cluster {
  double centre = 0;
  double error = 0;
  double share = 0;
};

Cluster MainCluster(std::span<const double> sorted) {
  Cluster cluster{.centre = sorted[(sorted.size() - 1) / 2]};
  for (int pass = 0; pass < 3; ++pass) {
    const auto first = std::ranges::upper_bound(sorted, 0.5 * cluster.centre);
    const auto last = std::ranges::lower_bound(sorted, 1.5 * cluster.centre);
    const auto count = static_cast<double>(last - first);
    if (count == 0) break;
    // A stamp that is out now and then must not spoil an otherwise exact step.
    const double middle = first[(last - first) / 2];
    const bool exact = static_cast<double>(std::count(first, last, middle)) > 0.75 * count;
    cluster.centre = exact ? middle : std::accumulate(first, last, 0.0) / count;
    cluster.error = exact ? 0 : 0.5 * (last[-1] - *first) / std::sqrt(count);
    cluster.share = count / static_cast<double>(sorted.size());
  }
  return cluster;
}

// If no tick has gone unused, jitter cancels from one interval to the next and their mean is very precise.
std::optional<Cluster> Unbroken(std::span<const double> sorted, std::optional<double> likely_tick_ns) {
  const auto count = static_cast<double>(sorted.size());
  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / count;
  const bool as_expected = likely_tick_ns && std::abs(mean / *likely_tick_ns - 1) < 0.6 / count;
  if (sorted.back() > (as_expected ? 2 : 1.6) * mean) return std::nullopt;
  return Cluster{mean, 0.5 * (sorted.back() - sorted.front()) / std::sqrt(count), 1};
}

// Whether nine in ten of the intervals are close to whole numbers of steps.
bool FitsLattice(std::span<const double> intervals_ns, double step_ns) {
  const size_t misfits = std::ranges::count_if(intervals_ns, [&](double interval) {
    const double steps = interval / step_ns;
    return std::abs(steps - std::max(1.0, std::round(steps))) > kLatticeTolerance;
  });
  return 10 * misfits <= intervals_ns.size();
}

// A looser test: whether they lean towards whole numbers of steps more than chance would have them.
bool LeansToLattice(std::span<const double> intervals_ns, double step_ns) {
  double sum = 0;
  for (double interval : intervals_ns) {
    sum += interval < step_ns / 2 ? -1 : std::cos(2 * std::numbers::pi * interval / step_ns);
  }
  return sum > 0.3 * static_cast<double>(intervals_ns.size());
}

// A step of which the intervals are multiples, give or take a little jitter, if the shortest is `divisions`.
std::optional<Cluster> FindLattice(std::span<const double> sorted, int divisions) {
  double span = sorted.front();
  double steps = divisions;
  double worst = 0;
  for (double interval : sorted.subspan(1)) {
    const double step = span / steps;
    const double multiple = std::round(interval / step);
    const double miss = std::abs(interval - multiple * step);
    if (miss > kLatticeTolerance * step || multiple > kSparsest) continue;
    span += interval;
    steps += multiple;
    worst = std::max(worst, miss);
  }
  if (!FitsLattice(sorted, span / steps)) return std::nullopt;
  return Cluster{span / steps, worst / 2};
}

// Tries the explanations that chance is least likely to offer first.
std::optional<Cluster> FindTick(std::span<const double> sorted, std::optional<double> likely_ns) {
  const Cluster main = MainCluster(sorted);
  const bool clear = main.share >= 0.8;
  const bool plausible = main.share >= 0.55;
  if (clear && main.error == 0) return main;
  if (const auto lattice = FindLattice(sorted, 1)) return lattice;
  if (const auto unbroken = Unbroken(sorted, likely_ns); unbroken && plausible) return unbroken;
  if (clear) return main;
  for (int divisions = 2; divisions <= kMostLatticeDivisions; ++divisions) {
    if (const auto lattice = FindLattice(sorted, divisions)) return lattice;
  }
  if (likely_ns && LeansToLattice(sorted, *likely_ns)) return Cluster{*likely_ns, 0.08 * *likely_ns};
  return plausible ? std::optional(main) : std::nullopt;
}

double FinestStep(std::span<const double> sorted) {
  int64_t divisor = 0;
  for (double interval : sorted) divisor = std::gcd(divisor, Rounded(interval));
  const double short_interval = sorted[sorted.size() / 4];
  return static_cast<double>(divisor) * kSparsest >= short_interval ? static_cast<double>(divisor)
                                                                    : short_interval / 2;
}

}  // namespace

Cadence EstimateCadence(std::span<double> intervals_ns, size_t ties, std::optional<double> likely_tick_ns) {
  std::ranges::sort(intervals_ns);
  // The longest may be an outage or a stray stamp.
  const auto usual = intervals_ns.first(std::max<size_t>(intervals_ns.size() - 1, 1));
  const double mean = std::accumulate(usual.begin(), usual.end(), 0.0) / static_cast<double>(usual.size());

  std::optional<Cluster> tick = FindTick(intervals_ns, likely_tick_ns);
  if (tick && mean > kSparsest * tick->centre) tick.reset();
  return {.interval_ns = std::max(tick ? tick->centre : mean, 1.0),
          .error_ns = tick ? tick->error : 0,
          .finest_ns = std::max(FinestStep(intervals_ns), 1.0),
          .regular = tick.has_value(),
          .crowded = 2 * ties > intervals_ns.size()};
}

void Cadence::Transfer(Archive& archive) {
  archive(1, interval_ns)(2, error_ns)(3, finest_ns)(4, regular)(5, crowded);
  archive.Require(
      interval_ns >= 1 && finest_ns >= 1 && error_ns >= 0 && interval_ns + finest_ns + error_ns < 1e21,
      "the cadence is out of range");
}

}  // namespace takens
