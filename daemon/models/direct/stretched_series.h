#pragma once

#include "models/direct/window_examples.h"
#include "series/history.h"

namespace takens {

// A copy of a series that runs a little slower or faster. A heartbeat or a stride keeps its shape when its
// pace changes, so such copies are further true examples of it.
class StretchedSeries {
 public:
  // `factor` is adjusted so that a cycle of a whole number of steps stays one.
  StretchedSeries(const FitRequest& request, const LongWindow& window, double factor);
  StretchedSeries(const StretchedSeries&) = delete;
  StretchedSeries& operator=(const StretchedSeries&) = delete;

  double factor() const { return factor_; }
  const Series& series() const { return series_; }
  const LongWindow& window() const { return window_; }
  const WindowExamples& examples() const { return examples_; }

 private:
  double factor_;
  History history_;
  Series series_;
  LongWindow window_;
  WindowExamples examples_;
};

}  // namespace takens
