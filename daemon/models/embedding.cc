#include "models/embedding.h"

#include "archive/archive.h"
#include "models/cycles.h"

namespace takens {

void Embedding::Transfer(Archive& archive) {
  archive(1, dimension)(2, delay);
  archive.Require(dimension > 0 && delay > 0 && window() < (1U << 30), "an embedding is invalid");
}

std::vector<Embedding> CandidateEmbeddings(const FitRequest& request, int most_dimensions) {
  const LearningOptions& options = request.options;
  std::vector<int> delays = {options.delay.value_or(1)};
  if (!options.delay) {
    const size_t slow = CorrelationTime(request.series);
    for (size_t delay = 2; delay <= std::min<size_t>(slow, 32); delay *= 4) delays.push_back(delay);
  }
  std::vector<int> dimensions = {options.dimension.value_or(2)};
  while (!options.dimension && 2 * dimensions.back() <= most_dimensions) {
    dimensions.push_back(2 * dimensions.back());
  }

  std::vector<Embedding> candidates;
  for (const int dimension : dimensions) {
    for (const int delay : delays) {
      const Embedding embedding{dimension, delay};
      if (candidates.empty() || 5 * embedding.window() <= request.series.typical_run()) {
        candidates.push_back(embedding);
      }
    }
  }
  return candidates;
}

}  // namespace takens
