#pragma once

#include <optional>
#include <vector>

#include "models/series.h"
#include "settings/learning_options.h"

namespace takens {

// The textbook experiment: ridge and an MLP each learn the next value from the delay vector, once. Then they
// are tried on values that they have not seen.
struct FreeRuns {
  struct Trial {
    std::vector<double> one_step;  // Each from the true values before it.
    double one_step_error = 0;     // Root mean square.
    std::vector<double> free_run;  // Each from the model's own earlier outputs.
    size_t valid_steps = 0;        // Until the free run's error passes 0.4 standard deviations.
  };

  size_t training_steps = 0;
  size_t origin = 0;           // The position in the series of each trial's first value.
  std::optional<Trial> ridge;  // Absent if the series is too broken to fit.
  std::optional<Trial> mlp;
  std::vector<double> mlp_loss;  // The mean squared error of each epoch, on standardised values.
};

// Tries the models on the last `steps` of the series, after training on up to `training_steps` before them.
FreeRuns RunFree(const Series& series, size_t training_steps, size_t steps, const LearningOptions& options);

}  // namespace takens
