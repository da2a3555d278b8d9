#include "models/direct/direct_model.h"

#include <bit>

#include "archive/archive.h"
#include "models/forecast_cache.h"
#include "models/spread_curve.h"

namespace takens {

constexpr size_t kGrains = 64, kMostGrain = 256;  // Tuned: how many old slots leave the view at once.
constexpr double kMostInheritedSpread = 0.8;      // Derived: a Gaussian's mean deviation, the root of 2 / pi.
constexpr size_t kMostSavedReach = 4096;          // A sanity bound.

size_t DirectModel::Forecast(const Table& table, std::span<const double> /*memory*/, ForecastSpan out) const {
  // The oldest slots leave the view many at a time, so that the cache stays valid meanwhile.
  const size_t grain = std::bit_floor(std::clamp<size_t>(table.target.size() / kGrains, 1, kMostGrain));
  const std::span<const double> values = table.target.subspan(-table.first() & (grain - 1));
  const auto forecast = [&](std::span<const double> known, size_t done, ForecastCache* cache,
                            ForecastSpan block) {
    Table extended = table;
    extended.target = known;
    extended.slots = {};
    extended.end += done;
    extended.unbroken += done;
    extended.cache = cache;
    return ForecastBlock(extended, block);
  };
  thread_local ForecastCache scratch;
  scratch.Clear();
  const size_t first = std::min(reach_, out.size());
  if (table.unbroken == 0 || !forecast(values, 0, table.cache ? table.cache : &scratch, out.Part(0, first)))
    return 0;
  if (first == out.size()) return first;

  double known = 0;
  const size_t half = first / 2;
  for (size_t lead = half; lead < first; ++lead) known += out.spreads[lead] / (first - half);
  thread_local std::vector<double> run;
  run.assign(values.begin(), values.end());
  for (size_t done = first; done < out.size(); done += reach_) {
    run.insert(run.end(), &out.values[done - reach_], &out.values[done]);
    const ForecastSpan block = out.Part(done, std::min(reach_, out.size() - done));
    if (!forecast(run, done, &scratch, block)) return done;
    const size_t blocks = 1 + done / reach_;
    const double inherited = ExtendSpread(known, blocks, kMostInheritedSpread * standard_.scale);
    for (double& spread : block.spreads) spread = std::max(spread, inherited);
  }
  return out.size();
}

void DirectModel::TransferShape(Archive& archive) {
  archive(1, standard_)(2, reach_);
  archive.Require(reach_ > 0 && reach_ <= kMostSavedReach, "a model's reach is invalid");
}

}  // namespace takens
