#pragma once

#include <functional>
#include <memory>

#include "models/determinism.h"
#include "models/series.h"
#include "settings/learning_options.h"

namespace takens {

// Everything that a fit may depend on.
struct FitRequest {
  static constexpr size_t kRunPerReach = 6;  // Tuned: the typical run over the longest reach.
  static constexpr size_t kMostReach = 128;  // Tuned.

  const Series& series;
  size_t horizon;
  const LearningOptions& options;
  std::span<const int> cycles;  // Lengths, shortest first.
  const Model* earlier;         // The last fit of the same kind, to start from; or null.
  bool review;                  // Choose the embedding afresh, rather than keep the earlier fit's.
  uint64_t seed;
  const std::function<bool()>& proceed;  // Asked between slices of work; on false, return anything soon.
  bool deterministic = false;            // A specialist has shown that it is, by earning weight.
  mutable std::optional<Determinism> tested = std::nullopt;

  // Tested once, for all the models that share this request.
  const Determinism& determinism() const {
    if (!tested) tested = TestDeterminism(series);
    return *tested;
  }

  // How many leads a direct model predicts at once, and over how many a choice is judged.
  size_t reach() const {
    return std::clamp<size_t>(series.typical_run() / kRunPerReach, 1, std::min<size_t>(horizon, kMostReach));
  }

  // Origins in the held-back tail, for judging a choice over reach() leads.
  std::vector<size_t> HeldBack(size_t window, size_t most) const {
    return series.Origins(window, reach(), series.held_back_from(), most);
  }

  template <class Kind>
  const Kind* Earlier() const {
    return static_cast<const Kind*>(earlier);
  }
};

// Null when the data do not support the model: an ordinary result, after which the earlier fit serves on.
using Fit = std::unique_ptr<Model>;

}  // namespace takens
