#pragma once

#include <vector>

#include "models/series.h"

namespace takens {

// A model's typical error by lead, measured over some leads and extended beyond them.
class SpreadCurve {
 public:
  SpreadCurve() = default;
  SpreadCurve(std::vector<double> errors, double ceiling);
  // Measures `model`, whose own spreads are not used, from recent origins.
  SpreadCurve(const Model& model, const Series& series, size_t window, size_t leads);

  void Write(std::span<double> spreads) const;
  void Transfer(Archive& archive);

 private:
  std::vector<double> errors_ = {0};
  double ceiling_ = 0;
};

// The spread `blocks` times as far ahead as `known`. Errors add as in a random walk, until they are as
// large as the series' own variation.
inline double ExtendSpread(double known, double blocks, double ceiling) {
  return std::max(known, std::min(known * std::sqrt(blocks), ceiling));
}

}  // namespace takens
