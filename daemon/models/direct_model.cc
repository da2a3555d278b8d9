#include "models/direct_model.h"

#include <bit>

#include "archive/archive.h"
#include "models/notes.h"
#include "models/spread_curve.h"

namespace takens {

size_t DirectModel::Forecast(const Past& past, std::span<const double> /*memory*/, Outlook out) const {
  // The oldest slots leave the view many at a time, so that notes stay true meanwhile.
  const size_t grain = std::bit_floor(std::clamp<size_t>(past.values.size() / 64, 1, 256));
  const std::span<const double> values = past.values.subspan(-past.first() & (grain - 1));
  const auto forecast = [&](std::span<const double> known, size_t done, Notes* notes, Outlook block) {
    return ForecastBlock({known, {}, past.end + done, past.unbroken + done, notes, past.regime_start}, block);
  };
  thread_local Notes passing;
  passing.Clear();
  const size_t first = std::min(reach_, out.size());
  if (past.unbroken == 0 || !forecast(values, 0, past.notes ? past.notes : &passing, out.Part(0, first)))
    return 0;
  if (first == out.size()) return first;

  double known = 0;
  const size_t half = first / 2;
  for (size_t lead = half; lead < first; ++lead) known += out.spreads[lead] / (first - half);
  thread_local std::vector<double> run;
  run.assign(values.begin(), values.end());
  for (size_t done = first; done < out.size(); done += reach_) {
    run.insert(run.end(), &out.values[done - reach_], &out.values[done]);
    const Outlook block = out.Part(done, std::min(reach_, out.size() - done));
    if (!forecast(run, done, &passing, block)) return done;
    const size_t blocks = 1 + done / reach_;
    const double inherited = ExtendSpread(known, blocks, 0.8 * standard_.scale);
    for (double& spread : block.spreads) spread = std::max(spread, inherited);
  }
  return out.size();
}

void DirectModel::TransferShape(Archive& archive) {
  archive(standard_, reach_);
  archive.Require(reach_ > 0 && reach_ <= 4096, "a model's reach is invalid");
}

}  // namespace takens
