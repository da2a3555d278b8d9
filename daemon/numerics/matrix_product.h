#pragma once

// Private to this library: a matrix product for operands that fit in cache. A general product first packs
// its operands, which at these sizes costs as much as the arithmetic.

#include <cstddef>
#include <cstring>

namespace takens::kernel {

#if defined(__AVX512F__)
inline constexpr size_t kVectorBytes = 64;
#elif defined(__AVX__)
inline constexpr size_t kVectorBytes = 32;
#else
inline constexpr size_t kVectorBytes = 16;
#endif

// The sum of values - offset. Short sums are the common case, where a general reduction's set-up dominates.
[[gnu::always_inline]] inline double SumFrom(double offset, const double* values, size_t count) {
  using Pair [[gnu::vector_size(16)]] = double;
  Pair sums[2] = {};
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    sums[0] += Pair{values[i], values[i + 1]} - offset;
    sums[1] += Pair{values[i + 2], values[i + 3]} - offset;
  }
  sums[0] += sums[1];
  double sum = sums[0][0] + sums[0][1];
  for (; i < count; ++i) sum += values[i] - offset;
  return sum;
}

// Element (row, column) is data[row * row_step + column * column_step], so a transpose costs nothing.
template <class T>
struct Strided {
  const T* data;
  size_t row_step;
  size_t column_step;
};

// One tile of the product, held in Rows x Packs registers of Bytes each.
template <class T, size_t Rows, size_t Packs, size_t Bytes>
inline void MultiplyTile(Strided<T> a, const T* b, T* c, size_t depth, size_t width) {
  using Pack [[gnu::vector_size(Bytes)]] = T;
  constexpr size_t kLanes = Bytes / sizeof(T);
  Pack sums[Rows][Packs] = {};
  for (size_t k = 0; k < depth; ++k) {
    Pack row[Packs];
#pragma GCC unroll 8
    for (size_t p = 0; p < Packs; ++p) std::memcpy(&row[p], b + k * width + p * kLanes, Bytes);
#pragma GCC unroll 8
    for (size_t r = 0; r < Rows; ++r) {
      const T factor = a.data[r * a.row_step + k * a.column_step];
#pragma GCC unroll 8
      for (size_t p = 0; p < Packs; ++p) sums[r][p] += factor * row[p];
    }
  }
#pragma GCC unroll 8
  for (size_t r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
    for (size_t p = 0; p < Packs; ++p) {
      const Pack sum = sums[r][p];
      std::memcpy(c + r * width + p * kLanes, &sum, Bytes);
    }
  }
}

// Columns from `column` on, in ever narrower tiles.
template <class T, size_t Rows, size_t Packs, size_t Bytes = kVectorBytes>
inline void MultiplyRows(Strided<T> a, const T* b, T* c, size_t depth, size_t width, size_t column = 0) {
  constexpr size_t kColumns = Packs * Bytes / sizeof(T);
  for (; column + kColumns <= width; column += kColumns) {
    MultiplyTile<T, Rows, Packs, Bytes>(a, b + column, c + column, depth, width);
  }
  if (column == width) return;
  if constexpr (Packs > 1) {
    MultiplyRows<T, Rows, Packs / 2, Bytes>(a, b, c, depth, width, column);
  } else if constexpr (Bytes > sizeof(T)) {
    MultiplyRows<T, Rows, 1, (Bytes > 16 ? Bytes / 2 : sizeof(T))>(a, b, c, depth, width, column);
  }
}

// c = a b, where a is rows x depth, and b and c are row-major and `width` wide.
template <class T>
void Multiply(Strided<T> a, const T* b, T* c, size_t rows, size_t depth, size_t width) {
  size_t row = 0;
  const auto from = [&] { return Strided<T>{a.data + row * a.row_step, a.row_step, a.column_step}; };
  for (; row + 6 <= rows; row += 6) MultiplyRows<T, 6, 2>(from(), b, c + row * width, depth, width);
  for (; row + 2 <= rows; row += 2) MultiplyRows<T, 2, 4>(from(), b, c + row * width, depth, width);
  if (row < rows) MultiplyRows<T, 1, 8>(from(), b, c + row * width, depth, width);
}

}  // namespace takens::kernel
