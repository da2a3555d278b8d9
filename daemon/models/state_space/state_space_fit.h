#pragma once

#include <span>

#include "models/state_space/budget.h"
#include "numerics/state_space.h"

namespace takens {

class Archive;

// A state-space model and the state of its optimiser: Levenberg-Marquardt on the filter's innovations (the
// prediction-error method), alternating with a search over the two noise levels.
class StateSpaceFit {
 public:
  struct Effort {
    int steps = 0;
    double tolerance = 0;  // Stop once steps gain less than this.
    // Steps ignore how the filter's gains move, so insisting that each lower the loss can stall a fit that
    // is still far from done. A nonmonotone fit allows a slight rise, and keeps the best model seen.
    bool nonmonotone = false;
    // Far from a minimum the noises need only be roughly right, so a hasty fit seldom checks them.
    bool hasty = false;
    // A cap on process noise over measurement noise. A low one makes the filter trust the model for longer,
    // so the fit must explain slow structure and not only the next step.
    double most_noise_ratio = 1e4;  // Tuned.
  };

  StateSpaceFit() = default;
  explicit StateSpaceFit(numerics::StateSpace model) : model_(std::move(model)) {}

  void Improve(std::span<const double> values, Effort effort, Budget& budget);
  // Halves the integrator's step for as long as that pays.
  void RefineSubsteps(std::span<const double> values, Budget& budget);
  // Readies the filter for values whose noise is smaller by this factor. The model's own errors do not
  // shrink.
  void ExpectLessNoise(double factor);

  // The mean logarithm of the absolute error over free runs of `leads` steps, from origins along the values.
  double FreeRunLoss(std::span<const double> values, size_t leads, Budget& budget) const;

  const numerics::StateSpace& model() const { return model_; }
  // The mean loss on the values last seen, plus what its weights should be expected to have overfitted.
  double score() const { return score_; }
  bool converged() const { return converged_; }
  // Whether nearly all that is left is measurement noise.
  bool exact() const {
    return model_.process_noise < kExactNoiseRatio * model_.measurement_noise || score_ < kExactScore;
  }

  void Transfer(Archive& archive);

 private:
  static constexpr double kExactNoiseRatio = 3e-4, kExactScore = -17;  // Tuned.

  void FollowNoise(double factor);
  void TuneNoise(std::span<const double> values, double most_ratio, int probes, numerics::FilterPass& pass,
                 Budget& budget);
  void StepWeights(std::span<const double> values, bool nonmonotone, numerics::FilterPass& pass,
                   Budget& budget);

  numerics::StateSpace model_;
  double damping_ = 1e-3;   // The customary start.
  double noise_step_ = -1;  // The next change in the logarithm of the noise ratio.
  double score_ = INFINITY;
  bool converged_ = false;
};

}  // namespace takens
