#include "models/prior/prior.h"

#include "models/forecast_cache.h"

namespace takens {
namespace {

namespace network = numerics::prior;

// Derived: an 80% band is 3.2 mean absolute errors wide, under a normal law and under Laplace's alike.
constexpr double kSpreadOfBand = 1 / 3.21;
constexpr double kSurprise = 1.08;  // Tuned: real signals err so much more than generated ones.

// Which slots the outlook for this table is made from. It stays the same for several steps.
ForecastCache::Outlook::Span ContextOf(const Table& table) {
  const size_t usable =
      std::min<uint64_t>(table.unbroken, table.end - std::min(table.regime_start, table.end));
  const uint64_t first = table.end - usable;
  // The outlook's own context is shorter, by less than those steps.
  const uint64_t steps =
      network::OutlookSteps(usable - std::min<size_t>(usable, network::OutlookSteps(usable)));
  const uint64_t end = table.end - table.end % steps;
  // The start moves as seldom as the end, though a full history loses a value at each step.
  const uint64_t start = first == table.first() && first > 0 ? first + steps - 1 - table.end % steps : first;
  return {std::max(start, end - std::min<uint64_t>(end, network::kLongestContext)), end};
}

}  // namespace

size_t Prior::Forecast(const Table& table, std::span<const double> /*memory*/, ForecastSpan out) const {
  const ForecastCache::Outlook::Span span = ContextOf(table);
  if (span.end < span.first + 2) return 0;
  const std::span<const double> values = table.target.subspan(span.first - table.first());
  ForecastCache::Outlook uncached;
  ForecastCache::Outlook& entry = table.cache != nullptr ? table.cache->outlook : uncached;
  if (entry.span != span || (entry.varies && entry.outlook.leads() < out.size())) {
    entry.span = span;
    entry.varies = network::MakeOutlook(values.first(span.end - span.first),
                                        std::max(out.size(), entry.outlook.leads()), entry.outlook);
  }
  if (!entry.varies) return 0;

  thread_local std::vector<double> above;
  above.resize(out.size());
  network::Forecast(entry.outlook, values, static_cast<int>(table.end - span.end),
                    {out.values, out.spreads, above});
  for (size_t lead = 0; lead < out.size(); ++lead) {
    const double width = out.spreads[lead] + above[lead];
    if (!out.skews.empty()) out.skews[lead] = 2 * above[lead] / (width + kTiny) - 1;
    out.spreads[lead] = kSurprise * kSpreadOfBand * width;
  }
  return out.size();
}

}  // namespace takens
