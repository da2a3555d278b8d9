#include "models/spread_curve.h"

#include <cassert>

#include "archive/archive.h"

namespace takens {

// All tuned.
constexpr size_t kSpreadOrigins = 96;
constexpr size_t kSkippedPart = 3;        // They leave out the oldest one part in so many of the series.
constexpr size_t kLeadsPerSmoothing = 4;  // A lead is averaged with those within this part of it.

SpreadCurve::SpreadCurve(const Model& model, const Series& series, size_t window, size_t leads)
    : SpreadCurve(
          ErrorByLead(model, series,
                      series.Origins(window, leads, (series.size() - leads) / kSkippedPart, kSpreadOrigins),
                      leads),
          series.standard().scale) {}

SpreadCurve::SpreadCurve(std::vector<double> errors, double ceiling)
    : errors_(std::move(errors)), ceiling_(ceiling) {
  const size_t leads = errors_.size();
  // Neighbouring leads are about as hard, so averaging them reduces sampling noise.
  const std::vector<double> raw = errors_;
  for (size_t lead = 2; lead < leads; ++lead) {
    const size_t first = lead - lead / kLeadsPerSmoothing;
    const size_t last = std::min(lead + lead / kLeadsPerSmoothing + 1, leads);
    errors_[lead] = 0;
    for (size_t near = first; near < last; ++near) errors_[lead] += raw[near] / (last - first);
  }
}

void SpreadCurve::Write(std::span<double> spreads) const {
  assert(!errors_.empty());
  const size_t known = std::min(errors_.size(), spreads.size());
  std::copy_n(errors_.begin(), known, spreads.begin());
  for (size_t lead = known; lead < spreads.size(); ++lead) {
    spreads[lead] = ExtendSpread(errors_.back(), (lead + 1.0) / known, ceiling_);
  }
}

void SpreadCurve::Transfer(Archive& archive) {
  archive(1, errors_)(2, ceiling_);
  archive.Require(!errors_.empty(), "a spread curve is empty");
}

}  // namespace takens
