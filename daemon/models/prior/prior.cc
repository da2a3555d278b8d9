#include "models/prior/prior.h"

#include <utility>

#include "models/forecast_cache.h"
#include "models/prior/context_span.h"

namespace takens {
namespace {

namespace network = numerics::prior;

// Derived: an 80% band is 3.2 mean absolute errors wide, under a normal law and under Laplace's alike.
constexpr double kSpreadOfBand = 1 / 3.21;
constexpr double kMarginOfRange = 0.25;  // Tuned.
constexpr double kSpreadGain = 1.12;     // Tuned: real signals err so much more than generated ones.

// Whether the latest value lies far outside all that the outlook was made from, or the outlook is too old for
// so short a context.
bool Stale(const ForecastCache::Outlook& entry, const Table& table) {
  const int age = static_cast<int>(table.end - entry.span.end);
  if (!entry.varies) return table.target.back() != table.target.rbegin()[age];
  const network::Background& context = entry.outlook.background;
  const double latest = (table.target.back() - context.mean) / context.scale;
  const double margin = kMarginOfRange * (context.highest - context.lowest);
  return latest < context.lowest - margin || latest > context.highest + margin ||
         age >= network::OutlookSteps(context.size);
}

void Remake(const Table& table, ContextSpan span, size_t leads, ForecastCache::Outlook& entry) {
  const std::span<const double> context = ReadContext(table, span);
  entry.span = span;
  entry.varies = !context.empty() && network::MakeOutlook(context, leads, entry.outlook);
}

}  // namespace

size_t Prior::Forecast(const Table& table, std::span<const double> /*memory*/, ForecastSpan out) const {
  const ContextSpan span = SharedContext(table);
  if (span.end < span.first + 2) return 0;
  ForecastCache::Outlook uncached;
  ForecastCache::Outlook* entry = table.cache != nullptr ? &table.cache->outlook : &uncached;
  if (entry->span != span) {
    Remake(table, span, std::max(out.size(), std::exchange(entry->leads_asked, 0)), *entry);
  } else if (entry->varies && entry->outlook.leads() < out.size()) {
    Remake(table, span, out.size(), *entry);
  }
  entry->leads_asked = std::max(entry->leads_asked, out.size());
  if (Stale(*entry, table)) {
    entry = &uncached;
    Remake(table, {span.first, table.end}, out.size(), *entry);
  }
  if (!entry->varies) return 0;

  thread_local std::vector<double> above;
  above.resize(out.size());
  network::Forecast(entry->outlook,
                    table.target.last(std::min<uint64_t>(table.unbroken, table.end - span.first)),
                    static_cast<int>(table.end - entry->span.end), {out.values, out.spreads, above});
  for (size_t lead = 0; lead < out.size(); ++lead) {
    const double width = out.spreads[lead] + above[lead];
    if (!out.skews.empty()) out.skews[lead] = 2 * above[lead] / (width + kTiny) - 1;
    out.spreads[lead] = kSpreadGain * kSpreadOfBand * width;
  }
  return out.size();
}

}  // namespace takens
