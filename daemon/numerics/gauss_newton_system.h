#pragma once

#include <algorithm>
#include <vector>

#include "numerics/matrix_product.h"
#include "numerics/state_space.h"

namespace takens::numerics {

// Sums the outer products of rows, a block at a time.
class GaussNewtonSystem {
 public:
  GaussNewtonSystem(size_t size, size_t stride)
      : size_(size), stride_(stride), rows_(kBlock * stride), sums_(stride * stride) {}

  void Add(const double* derivative, double residual, double root_weight) {
    double* row = &rows_[filled_ * stride_];
#pragma omp simd
    for (size_t i = 0; i < stride_; ++i) row[i] = root_weight * derivative[i];
    row[size_] = root_weight * residual;
    if (++filled_ == kBlock) Flush();
  }

  void Write(FilterPass& pass) {
    Flush();
    for (size_t i = 0; i < size_; ++i) {
      std::copy_n(&sums_[i * stride_], size_, &pass.curvature[i * size_]);
      pass.descent[i] = sums_[i * stride_ + size_];
    }
  }

 private:
  static constexpr size_t kBlock = 48;

  void Flush() {
    constexpr size_t kRows = 4;
    constexpr size_t kLanes = kernel::kVectorBytes / sizeof(double);
    product_.resize(kRows * stride_);
    for (size_t first = 0; first < size_; first += kRows) {
      const size_t column = first / kLanes * kLanes;
      kernel::MultiplyRows<double, kRows, 3>({&rows_[first], 1, stride_}, rows_.data(), product_.data(),
                                             filled_, stride_, column);
      for (size_t r = 0; r < kRows; ++r) {
        double* sum = &sums_[(first + r) * stride_];
        const double* part = &product_[r * stride_];
#pragma omp simd
        for (size_t i = column; i < stride_; ++i) sum[i] += part[i];
      }
    }
    filled_ = 0;
  }

  size_t size_, stride_;
  size_t filled_ = 0;
  std::vector<double> rows_, sums_, product_;
};

}  // namespace takens::numerics
