#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace takens {

// Scores free runs of a chaotic signal, in standardised units: the mean over leads of the logarithm of the
// worst error so far. Errors grow exponentially, so this counts a digit of accuracy the same at any lead,
// and a run that has gone astray earns nothing by crossing the truth again.
class FreeRunScore {
 public:
  static constexpr double kLost = 0.5;  // Tuned: a run that has erred by this earns nothing more.

  // Long enough for chaos to show, given the steps in which the signal turns through a radian.
  static size_t Leads(double time, size_t series_size) {
    return std::clamp<size_t>(kRadians * time, 1, std::max<size_t>(series_size / kValuesPerLead, 1));
  }

  // Smaller errors than `least_error` earn no more.
  explicit FreeRunScore(double least_error = kLeastError) : least_error_(least_error) {}

  // The run may stop short of the truth. NaN truths do not count.
  void Add(std::span<const double> run, std::span<const double> truth) {
    double worst = std::log(least_error_);
    double limit = least_error_;
    for (size_t lead = 0; lead < truth.size(); ++lead) {
      if (std::isnan(truth[lead])) continue;
      const double error = lead < run.size() ? std::min(std::abs(run[lead] - truth[lead]), kLost) : kLost;
      if (error > limit) worst = std::log(limit = error);
      sum_ += worst;
      ++count_;
    }
  }

  double loss() const { return count_ > 0 ? sum_ / count_ : 0; }

 private:
  // All tuned.
  static constexpr double kRadians = 80;  // The length of a run.
  static constexpr size_t kValuesPerLead = 6;
  static constexpr double kLeastError = 1e-12;

  double least_error_;
  double sum_ = 0;
  double count_ = 0;
};

}  // namespace takens
