#include "analysis/noise_level.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace takens {

double NoiseByDifferences(std::span<const double> values) {
  constexpr int kHighestOrder = 8;
  std::vector<double> differences(values.begin(), values.end());
  double gain = 1;  // Of the variance: (2k choose k) at order k.
  double least = INFINITY;
  for (int order = 1; order <= kHighestOrder && differences.size() > 1; ++order) {
    gain *= (4.0 * order - 2) / order;
    double sum = 0;
    double count = 0;
    for (size_t t = 0; t + 1 < differences.size(); ++t) {
      differences[t] = differences[t + 1] - differences[t];
      if (std::isnan(differences[t])) continue;
      sum += std::abs(differences[t]);
      ++count;
    }
    differences.pop_back();
    if (count >= 8) least = std::min(least, DeviationOfMeanSize(sum / count) / std::sqrt(gain));
  }
  return least;
}

}  // namespace takens
