// Prints the single-precision operations a second that one core reaches with nothing but multiply-adds.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

namespace {

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif
using Vector [[gnu::vector_size(kLanes * sizeof(float))]] = float;

constexpr int kChains = 12;  // Enough to hide the latency of two units.
constexpr int kRounds = 4'000'000;

// The compiler cannot know these, so it cannot work the sums out ahead.
volatile float factor = 0.5F;
volatile float result = 0;

double OperationsPerSecond() {
  const Vector scale = Vector{} + factor;
  Vector sums[kChains];
  for (Vector& sum : sums) sum = Vector{} + factor;
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * scale + scale;
  }
  for (const Vector& sum : sums) result = sum[0];
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return 2.0 * kLanes * kChains * kRounds / elapsed.count();
}

}  // namespace

int main() {
  std::array<double, 40> tries;
  std::ranges::generate(tries, OperationsPerSecond);
  std::printf("%.0f\n", std::ranges::max(tries));
}
