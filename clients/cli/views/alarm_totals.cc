#include "views/alarm_totals.h"

#include <algorithm>
#include <vector>

namespace takens::cli {

AlarmTotals TotalsOf(const AlarmScore& score) {
  std::vector<uint64_t> warnings;
  for (const AlarmScore::Breach& breach : score.breaches) {
    if (breach.warning_steps > 0) warnings.push_back(breach.warning_steps);
  }
  AlarmTotals totals;
  totals.false_alarms = std::ranges::count_if(score.firings, IsFalseAlarm);
  totals.missed = score.breaches.size() - warnings.size();
  if (warnings.empty()) return totals;
  std::ranges::sort(warnings);
  totals.median_warning_steps = warnings[(warnings.size() - 1) / 2];
  totals.shortest_warning_steps = warnings.front();
  return totals;
}

}  // namespace takens::cli
