#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "models/model.h"
#include "models/standard.h"

namespace takens {

// A stretch of history to learn from. It borrows the table's columns. An origin is a position in it: a
// forecast reads what comes before, and the value at the origin is lead 1.
class Series {
 public:
  static constexpr size_t kHeldBackPart = 4;  // Tuned: the newest one value in so many is held back.

  explicit Series(const Table& table);
  // With no times or inputs.
  Series(std::span<const double> values, std::span<const Slot> slots)
      : Series(Table{values, slots, values.size()}) {}

  size_t size() const { return table_.target.size(); }
  size_t observed() const { return observed_; }
  std::span<const double> values() const { return table_.target; }
  const Standard& standard() const { return standard_; }
  bool constant() const { return constant_; }
  // The length of the unbroken run that the median value lies in.
  size_t typical_run() const { return typical_run_; }

  // The value if it was observed, and NaN if it is no target.
  double Target(size_t position) const {
    return position < size() && table_.slots[position] == Slot::kObserved ? table_.target[position] : NAN;
  }
  // Whether the step to this position was measured. A fill may be interpolated towards the value after it,
  // so learning from a filled latest input would be learning from the future.
  bool StepObserved(size_t origin) const {
    return origin > 0 && table_.slots[origin] == Slot::kObserved &&
           table_.slots[origin - 1] == Slot::kObserved;
  }
  Table Before(size_t origin) const { return Part(0, origin); }
  Series Head(size_t count) const { return Series(Part(0, count)); }
  Series Tail(size_t count) const { return Series(Part(size() - count, count)); }
  // Where the held-back tail starts: choices are fitted before it and judged after it.
  size_t held_back_from() const { return held_back_from_; }

  // Standardised values, with NaN in gaps.
  std::vector<double> Standardised() const;

  // Up to `most` origins, spread from `from` on, with `window` unbroken values before each and `leads`
  // unbroken values after it, and each with an observed step.
  std::vector<size_t> Origins(size_t window, size_t leads, size_t from = 0, size_t most = SIZE_MAX) const;

 private:
  Table Part(size_t first, size_t count) const;

  Table table_;
  std::vector<uint32_t> unbroken_;
  Standard standard_;
  size_t observed_ = 0;
  size_t typical_run_ = 0;
  size_t held_back_from_ = 0;
  bool constant_ = true;
};

// Mean absolute error by lead over the origins. Where the model gives no forecast or diverges, a large
// fixed error is counted, so that failure never looks like accuracy.
std::vector<double> ErrorByLead(const Model& model, const Series& series, std::span<const size_t> origins,
                                size_t leads);
double MeanError(const Model& model, const Series& series, std::span<const size_t> origins, size_t leads);

}  // namespace takens
