#pragma once

#include <cmath>
#include <vector>

#include "archive/archive.h"
#include "forecast/outcomes.h"

namespace takens {

// What the blend and the calendar each said of one slot.
struct RivalForecasts {
  static constexpr size_t kMostPending = 32;  // A bound on memory and time.

  uint64_t slot = 0;
  double blend = 0;
  double calendar = 0;

  void Transfer(Archive& archive) {
    archive(1, slot)(2, blend)(3, calendar);
    archive.Require(std::isfinite(blend - calendar), "a pending forecast is out of range");
  }
};

// Takes out those whose slots have come, and calls judge(rivals, outcome) for each that had a reading.
template <class Judge>
void JudgeArrived(std::vector<RivalForecasts>& pending, const Table& table, Judge judge) {
  std::erase_if(pending, [&](const RivalForecasts& rivals) {
    if (rivals.slot >= table.end) return false;
    if (const double outcome = Outcomes{table, rivals.slot}.at(0); !std::isnan(outcome))
      judge(rivals, outcome);
    return true;
  });
}

}  // namespace takens
