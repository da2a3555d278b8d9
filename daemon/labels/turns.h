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
  size_t returns = 0;          // Changes to a label that has come before.
  size_t steady_returns = 0;   // Those at the label's usual interval.
  size_t nearer_returns = 0;   // Those nearer to the label's latest value than to the row before,
  size_t farther_returns = 0;  // and the reverse.
  size_t fixed_returns = 0;    // Those of labels that only ever have one value.
  size_t even_rows = 0;        // Rows that come after about the same interval as the row before did.
  double jumps = 0;            // At the returns, the sum of the steps from the row before,
  double own_steps = 0;        // of those from the label's latest value,
  double departures = 0;       // and of the distances from its mean so far.
  double level_gap = 0;        // The median distance between neighbours among the labels' means.
  double level_spread = 0;     // The mean distance of a row's label's mean from that of all rows.
};

// The labels are numbers below `label_count`.
Turns CountTurns(std::span<const LabelledReading> readings, size_t label_count);

}  // namespace takens
