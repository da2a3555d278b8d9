#pragma once

#include <cstddef>
#include <cstdint>
#include <numbers>

namespace takens::numerics {

// SplitMix64. The standard distributions differ between libraries; these draws are the same everywhere.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += kIncrement;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  void Skip(uint64_t draws) { state_ += draws * kIncrement; }
  size_t Below(size_t limit) { return Next() % limit; }
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  double Uniform(double low, double high) { return low + (high - low) * Uniform(); }

  // Mean 0, variance 1, and nearly normal: the sum of four uniforms.
  double Bell() {
    const uint64_t bits = Next();
    const uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return (static_cast<double>(sum) - 2 * 0xffff) * (std::numbers::sqrt3 / 0x10000);
  }

 private:
  static constexpr uint64_t kIncrement = 0x9e3779b97f4a7c15;

  uint64_t state_;
};

}  // namespace takens::numerics
