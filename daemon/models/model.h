#pragma once

#include <span>

#include "series/table.h"

namespace takens {

class Archive;

// A forecast by lead, from 1, and the absolute error that its model expects at each.
struct ForecastSpan {
  std::span<double> values;
  std::span<double> spreads;
  // If there is room for them, a model may say how much wider the spread is above, and narrower below, as a
  // share of it. They start as 0.
  std::span<double> skews;

  size_t size() const { return values.size(); }
  ForecastSpan Part(size_t first, size_t count) const {
    return {values.subspan(first, count), spreads.subspan(first, count)};
  }
};

// A fitted forecaster. It never changes once fitted, so streams and training jobs share it freely.
class Model {
 public:
  virtual ~Model() = default;

  // Returns how many leads it wrote: none when the table lacks what it needs, fewer than asked when
  // it has lost track. The latest value of the target is never NaN unless `table.unbroken` is 0.
  virtual size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const = 0;

  // A model that filters its input keeps a few numbers with the stream, which start as zeros and which
  // Track updates with each slot: NaN for one that was not observed.
  virtual size_t memory_size() const { return 0; }
  virtual void Track(double /*value*/, std::span<double> /*memory*/) const {}

  // Whether this fit continues `earlier`, a model of the same kind, so that its record still applies.
  virtual bool Continues(const Model& /*earlier*/) const { return true; }

  // The size of its index of past examples, if it has one. Other fits are small, and all much alike.
  virtual size_t index_bytes() const { return 0; }

  virtual void Transfer(Archive& archive) = 0;

  // Builds the memory afresh from the latest slots.
  std::vector<double> WarmUp(const Table& table) const;
};

}  // namespace takens
