#include "models/direct/stretched_series.h"

namespace takens {
namespace {

// Catmull-Rom interpolation, which keeps peaks that a straight line would shave.
History Stretch(const Series& series, double factor) {
  const std::span<const double> x = series.values();
  History history(x.size() * factor + 1);
  for (double position = 0; position <= x.size() - 1.0; position = history.end() / factor) {
    const auto i = static_cast<size_t>(position);
    const double u = position - i;
    const auto near = [&](size_t j) { return x[std::min(j, x.size() - 1)] - x[i]; };
    const double before = near(i - (i > 0 ? 1 : 0));
    const double next = near(i + 1);
    const double after = near(i + 2);
    const double bend = 2 * before + 4 * next - after + u * (after - before - 3 * next);
    const double value = u == 0 ? x[i] : x[i] + u / 2 * (next - before + u * bend);
    const bool observed = !std::isnan(series.Target(i) + series.Target(u == 0 ? i : i + 1));
    history.Append(value, std::isnan(value) ? Slot::kMissing : observed ? Slot::kObserved : Slot::kFilled);
  }
  return history;
}

}  // namespace

StretchedSeries::StretchedSeries(const FitRequest& request, const LongWindow& window, double factor)
    : factor_(request.cycles.empty() ? factor : std::round(request.cycles[0] * factor) / request.cycles[0]),
      history_(Stretch(request.series, factor_)),
      series_(history_.table()),
      window_(window.Stretched(factor_)),
      examples_(window_, series_, request.reach(), SIZE_MAX) {}

}  // namespace takens
