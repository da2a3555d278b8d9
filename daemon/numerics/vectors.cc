#include "numerics/vectors.h"

#include <Eigen/Core>

#include "numerics/matrix_product.h"

namespace takens::numerics {

double Dot(std::span<const double> a, const double* b, double offset) {
  // Explicitly unaligned lanes: the sum's order, and so its rounding, must not depend on the address.
  constexpr size_t kLanes = 16;
  using Lanes = Eigen::Array<double, kLanes, 1>;
  Lanes sums = Lanes::Zero();
  size_t i = 0;
  for (; i + kLanes <= a.size(); i += kLanes) sums += Lanes::Map(&a[i]) * (Lanes::Map(b + i) - offset);
  double sum = i > 0 ? sums.sum() : 0;
  for (; i < a.size(); ++i) sum += a[i] * (b[i] - offset);
  return sum;
}

std::pair<double, double> Extremes(std::span<const double> values) {
  double least = INFINITY;
  double greatest = -INFINITY;
#pragma omp simd simdlen(8) reduction(min : least) reduction(max : greatest)
  for (size_t i = 0; i < values.size(); ++i) {  // NOLINT(modernize-loop-convert): OpenMP needs an index.
    const double value = values[i];
    least = value < least ? value : least;
    greatest = value > greatest ? value : greatest;
  }
  return {least, greatest};
}

size_t CountWithin(std::span<const double> values, double low, double high, double pace) {
  const auto size = static_cast<int>(values.size());
  int count = size;
#pragma omp simd simdlen(8) reduction(min : count)
  for (int i = 0; i < size; ++i) {
    const int above = values[i] <= high + pace * i ? size : i;
    const int outside = values[i] >= low - pace * i ? above : i;
    count = outside < count ? outside : count;
  }
  return count;
}

void Project(std::span<const double> input, const double* matrix, std::span<double> out) {
  kernel::MultiplyRows<double, 1, 8>({input.data(), 0, 1}, matrix, out.data(), input.size(), out.size());
}

void Project(std::span<const float> input, const float* matrix, std::span<float> out) {
  kernel::MultiplyRows<float, 1, 8>({input.data(), 0, 1}, matrix, out.data(), input.size(), out.size());
}

// Batcher's odd-even merge sort, on whole rows at a time.
void SortColumns(std::span<double> table, size_t width) {
  const size_t rows = table.size() / width;
  for (size_t p = 1; p < rows; p *= 2) {
    for (size_t k = p; k > 0; k /= 2) {
      for (size_t j = k & (p - 1); j + k < rows; j += 2 * k) {
        for (size_t i = j; i < j + k && i + k < rows; ++i) {
          if ((i ^ (i + k)) >= 2 * p) continue;
          double* low = &table[i * width];
          double* high = &table[(i + k) * width];
#pragma omp simd
          for (size_t column = 0; column < width; ++column) {
            const double a = low[column];
            const double b = high[column];
            low[column] = a < b ? a : b;
            high[column] = a > b ? a : b;
          }
        }
      }
    }
  }
}

void BlockMeans(const double* end, std::span<const int> widths, double* out) {
  for (const int width : widths) {
    end -= width;
    *out++ = width == 1 ? *end : kernel::SumFrom(0, end, width) / width;
  }
}

}  // namespace takens::numerics
