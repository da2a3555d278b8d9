#pragma once

#include <span>

#include "numerics/prior/features.h"
#include "numerics/prior/shape.h"

namespace takens::numerics::prior {

// The values that an outlook is made from, standardised, and newest first.
class Context {
 public:
  // Returns false if they are all equal.
  bool Load(std::span<const double> oldest_first) {
    const auto given = Eigen::ArrayXd::Map(oldest_first.data(), std::ssize(oldest_first));
    size_ = static_cast<int>(given.size());
    // Eigen sums plain memory in an order that depends on its address, but an expression always alike.
    mean_ = given[0] + (given - given[0]).mean();
    scale_ = std::sqrt((given - mean_).square().mean());
    if (!(given.maxCoeff() > given.minCoeff() && scale_ > 0)) return false;
    padded_.head(size_) = ((given.reverse() - mean_) * (1 / scale_)).cast<float>();
    padded_.segment<kBlock>(size_).setZero();
    return true;
  }

  int size() const { return size_; }
  double mean() const { return mean_; }
  double scale() const { return scale_; }
  auto Latest(int count) const { return padded_.head(std::min(count, size_)); }
  auto values() const { return Latest(size_); }
  // A block of zeros follows the oldest.
  const float* data() const { return padded_.data(); }
  float operator[](int age) const { return padded_[age]; }

 private:
  Floats<kLongestContext + kBlock> padded_;
  int size_ = 0;
  double mean_ = 0;
  double scale_ = 1;
};

}  // namespace takens::numerics::prior
