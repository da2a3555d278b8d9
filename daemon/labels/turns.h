#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace takens {

struct LabelledReading {
  double time = 0;  // In any unit.
  double value = 0;
  uint32_t label = 0;
};

// How the labels of some readings follow each other. Sensors take turns: each goes on at its own pace and
// from its own value while the others speak. A status does neither, since it describes one series.
struct Turns {
  size_t rows = 0;
  size_t labels = 0;
  size_t second_label_rows = 0;  // Of the second commonest.
  size_t changes = 0;            // Rows with another label than the row before.
  size_t ties = 0;               // Changes at which the time stays and the value does not.
  size_t own_ties = 0;           // Rows that repeat their own label's latest time.
  size_t rewinds = 0;            // Rows at which the time goes back.
  size_t rewinding_changes = 0;
  size_t returns = 0;         // Changes to a label that has come before.
  size_t steady_returns = 0;  // Those at the label's usual interval.
  size_t smooth_returns = 0;  // Those far nearer the label's latest value than the row before.
  size_t moving_returns = 0;  // Those with a new value for the label.
  size_t even_rows = 0;       // Rows that come after about the same interval as the row before did.
  double jumps = 0;           // At the returns, the sum of the steps from the row before,
  double own_steps = 0;       // and of those from the label's latest value.
  double level_gap = 0;       // The median distance between neighbours among the labels' means.
};

// The labels are numbers below `label_count`.
Turns CountTurns(std::span<const LabelledReading> readings, size_t label_count);

}  // namespace takens
