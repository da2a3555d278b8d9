#include "models/direct_model.h"

#include "archive/archive.h"
#include "models/spread_curve.h"

namespace takens {

size_t DirectModel::Forecast(const Past& past, std::span<const double> /*memory*/, Outlook out) const {
  const size_t first = std::min(reach_, out.size());
  if (past.unbroken == 0 || !ForecastBlock(past.values, out.Part(0, first))) return 0;
  if (first == out.size()) return first;

  double known = 0;
  const size_t half = first / 2;
  for (size_t lead = half; lead < first; ++lead) known += out.spreads[lead] / (first - half);
  thread_local std::vector<double> run;
  run.assign(past.values.begin(), past.values.end());
  for (size_t done = first; done < out.size(); done += reach_) {
    run.insert(run.end(), &out.values[done - reach_], &out.values[done]);
    const Outlook block = out.Part(done, std::min(reach_, out.size() - done));
    if (!ForecastBlock(run, block)) return done;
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
