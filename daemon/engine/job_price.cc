#include "engine/job_price.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace takens {
namespace {

constexpr double kJobOverheadSteps = 2000;
constexpr double kLeastWorth = 0.02;
constexpr double kMostSkill = 3;

// The logarithm of the factor by which the stream beats a naive forecast.
double Skill(const Accuracy& accuracy) {
  const double naive = std::reduce(accuracy.naive_error.begin(), accuracy.naive_error.end());
  const double own = std::reduce(accuracy.error.begin(), accuracy.error.end());
  return naive > own ? std::min(std::log(naive / own), kMostSkill) : 0;
}

// The costly models are nonlinear. They gain next to nothing where linear models carry the weight or no
// model has skill, and gain whole factors where the nearest neighbours already do well.
double Worth(const StreamStatus& status, JobCost cost) {
  if (status.changing) return kMostSkill;
  const double skill = Skill(status.accuracy);
  if (cost == JobCost::kCheap) return 1 + skill;
  return kLeastWorth + std::pow(status.accuracy.nonlinear_weight * skill, 2);
}

}  // namespace

double JobPrice(const Stream& stream, JobCost cost) {
  if (cost == JobCost::kCheap && (!stream.warmed_up() || stream.state() == StreamState::kWarmingUp)) return 0;
  const StreamStatus status = stream.status();
  const double steps = kJobOverheadSteps + static_cast<double>(status.history_steps);
  const bool only_model = stream.settings().learning.method == Method::kMlp;
  return steps / (only_model && status.accuracy.nonlinear_weight == 0 ? kMostSkill : Worth(status, cost));
}

}  // namespace takens
