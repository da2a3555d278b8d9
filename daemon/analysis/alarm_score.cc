#include "analysis/alarm_score.h"

#include <algorithm>

namespace takens {

AlarmScore ScoreAlarm(const Alarm& alarm, std::span<const AlarmScore::Moment> passes,
                      const BacktestReport& report) {
  AlarmScore score{.side = alarm.side, .limit = alarm.limit};
  for (const Event& event : report.events) {
    // A rollback takes back the origins of a false gap.
    for (auto firing = score.firings.rbegin();
         event.kind == EventKind::kClockJump && firing != score.firings.rend(); ++firing) {
      firing->start.origin = std::min(firing->start.origin, event.origin);
      if (firing->end) firing->end->origin = std::min(firing->end->origin, event.origin);
    }
    if (!event.alarm || event.alarm->side != alarm.side) continue;
    const AlarmScore::Moment moment{event.origin, event.time_ns};
    if (event.ended) {
      score.firings.back().end = moment;
    } else {
      score.firings.push_back({moment});
    }
  }
  const auto ends_before = [](const AlarmScore::Firing& firing, uint64_t origin) {
    return firing.end && firing.end->origin < origin;
  };
  std::erase_if(score.firings, [&](const auto& firing) { return ends_before(firing, report.from); });

  auto firing = score.firings.begin();
  const auto horizon = static_cast<uint64_t>(report.status.horizon_steps);
  for (size_t i = 0; i < passes.size(); ++i) {
    const uint64_t origin = passes[i].origin;
    while (firing != score.firings.end() && ends_before(*firing, origin)) ++firing;
    const bool fired = firing != score.firings.end() && firing->start.origin <= origin;
    if (fired) firing->came_true = true;
    if (origin < report.from || (i > 0 && origin - passes[i - 1].origin <= horizon)) continue;
    score.breaches.push_back({passes[i], fired ? origin - firing->start.origin : 0});
  }
  return score;
}

}  // namespace takens
