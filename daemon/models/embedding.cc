#include "models/embedding.h"

#include "archive/archive.h"
#include "models/cycles.h"

namespace takens {

// All tuned, unless said otherwise.
constexpr size_t kDelayGrowth = 4;  // From one candidate delay to the next.
constexpr size_t kMostCandidateDelay = 32;
constexpr size_t kRunPerEmbedding = 5;               // The typical run over the longest window.
constexpr size_t kLongestSavedEmbedding = 1U << 30;  // A sanity bound.

void Embedding::Transfer(Archive& archive) {
  archive(1, dimension)(2, delay);
  archive.Require(dimension > 0 && delay > 0 && window() < kLongestSavedEmbedding, "an embedding is invalid");
}

std::vector<Embedding> CandidateEmbeddings(const FitRequest& request, int most_dimensions) {
  const LearningOptions& options = request.options;
  std::vector<int> delays = {options.delay.value_or(1)};
  if (!options.delay) {
    const size_t slow = CorrelationTime(request.series);
    for (size_t delay = 2; delay <= std::min<size_t>(slow, kMostCandidateDelay); delay *= kDelayGrowth)
      delays.push_back(delay);
  }
  std::vector<int> dimensions = {options.dimension.value_or(2)};
  while (!options.dimension && 2 * dimensions.back() <= most_dimensions) {
    dimensions.push_back(2 * dimensions.back());
  }

  std::vector<Embedding> candidates;
  for (const int dimension : dimensions) {
    for (const int delay : delays) {
      const Embedding embedding{dimension, delay};
      if (candidates.empty() || kRunPerEmbedding * embedding.window() <= request.series.typical_run()) {
        candidates.push_back(embedding);
      }
    }
  }
  return candidates;
}

}  // namespace takens
