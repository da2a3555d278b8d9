#pragma once

#include <vector>

#include "models/fit_request.h"

namespace takens {

// The delay embedding: the vector at an origin holds `dimension` values, `delay` steps apart, oldest first
// and ending with the latest.
struct Embedding {
  int dimension = 1;
  int delay = 1;

  size_t window() const { return static_cast<size_t>(dimension - 1) * delay + 1; }

  // Writes the vector that ends just before `end`.
  template <class T>
  void Write(const double* end, T* out, const Standard& standard = {}) const {
    const double* oldest = end - window();
    const double unit = 1 / standard.scale;
    for (int i = 0; i < dimension; ++i) out[i] = static_cast<T>((oldest[i * delay] - standard.mean) * unit);
  }

  bool operator==(const Embedding&) const = default;
  void Transfer(Archive& archive);
};

// The embeddings that agree with the user's settings and leave enough rows to fit, smallest first.
std::vector<Embedding> CandidateEmbeddings(const FitRequest& request, int most_dimensions);

}  // namespace takens
