#include "models/embedding.h"

#include "archive/archive.h"
#include "models/cycles.h"

namespace takens {

void Embedding::Transfer(Archive& archive) {
  archive(dimension, delay);
  archive.Require(dimension > 0 && delay > 0 && window() < (1U << 30), "an embedding is invalid");
}

std::vector<Embedding> CandidateEmbeddings(const Lesson& lesson, int most_dimensions) {
  const LearningOptions& options = lesson.options;
  std::vector<int> delays = {options.delay.value_or(1)};
  if (!options.delay) {
    const size_t slow = CorrelationTime(lesson.series);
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
      if (candidates.empty() || 5 * embedding.window() <= lesson.series.typical_run()) {
        candidates.push_back(embedding);
      }
    }
  }
  return candidates;
}

}  // namespace takens
