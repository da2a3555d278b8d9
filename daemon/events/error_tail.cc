#include "events/error_tail.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

#include "archive/archive.h"

namespace takens {
namespace {

constexpr double kRareShare = 2e-5;
constexpr double kGaussianRareSize = 4.6;  // Passed 4 times in a million, which leaves room for a poor scale.
constexpr size_t kShapeErrors = 8;
constexpr uint32_t kEstimateEvery = 256;

// The size that a standard Gaussian passes, on either side, with this small probability.
double GaussianSize(double probability) {
  const double log = -std::log(probability);
  return std::sqrt(2 * log - std::log(std::numbers::pi * log));
}

}  // namespace

void ErrorTail::Note(float error) {
  if (++recent_count_ == kBlock) {
    older_ = std::exchange(recent_, {});
    recent_count_ = 0;
    rolled_ = true;
  }
  auto& top = recent_.top;
  const bool large = error > top.back();
  if (large) {
    const auto place = std::ranges::upper_bound(top, error, std::greater());
    std::shift_right(place, top.end(), 1);
    *place = error;
  }
  if ((large && error > older_.top.back()) || recent_count_ % kEstimateEvery == 0) Estimate();
}

void ErrorTail::NoteOutlier(float error) { recent_.outlier = std::max(recent_.outlier, error); }

float ErrorTail::largest() const {
  return std::max({recent_.top[0], recent_.outlier, older_.top[0], older_.outlier});
}

void ErrorTail::Estimate() {
  const double n = count();
  if (n < 2 * kKept) return;
  std::array<float, 2 * kKept> top{};
  std::ranges::merge(recent_.top, older_.top, top.begin(), std::greater());

  // The mean of the k largest of n lies near the size that k / (e n) of them pass.
  const double gaussian_mean = GaussianSize(kShapeErrors / (std::numbers::e * n));
  const double mean = std::accumulate(top.begin(), top.begin() + kShapeErrors, 0.0) / kShapeErrors;
  double size = kGaussianRareSize * (1 + 16 / n);
  // Chance alone makes a Gaussian's tail look a little heavy now and then, so belief comes by degrees.
  const double heaviness = std::min((mean - gaussian_mean) * gaussian_mean - 1.2, 1.0);
  if (heaviness > 0) {
    const double base = std::max<double>(top[kKept - 1], 1e-3);
    double exponent = 0;
    for (double error : std::span(top).first(kKept - 1)) exponent += std::log(std::max(error / base, 1.0));
    const double extended = base * std::pow(kKept / (n * kRareShare), exponent / (kKept - 1));
    const double heavy_size = std::max({size, 1.25 * top[2], std::min(extended, 8.0 * top[0])});
    size *= std::pow(heavy_size / size, heaviness);
  }
  rare_size_ = static_cast<float>(size);
}

void ErrorTail::Transfer(Archive& archive) {
  archive(1, recent_.top)(2, recent_.outlier)(3, older_.top)(4, older_.outlier)(5, recent_count_)(6, rolled_)(
      7, rare_size_);
  for (const Block* block : {&recent_, &older_}) {
    archive.Require(std::ranges::all_of(block->top, [](float error) { return error >= 0; }) &&
                        std::ranges::is_sorted(block->top, std::greater()) && recent_count_ < kBlock,
                    "the errors' tail is out of order");
  }
}

}  // namespace takens
