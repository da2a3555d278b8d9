#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "archive/archive.h"

namespace takens {

// The whole error paths of recent forecasts, each in units of the error that was expected of it.
class PathStore {
 public:
  explicit PathStore(size_t horizon) : horizon_(horizon) {}

  size_t size() const { return paths_.size() / horizon_; }

  // Once the store is full it takes only paths that barely overlap, since the rest say the same thing.
  bool Wants(uint64_t origin) const { return size() < kMost || origin - latest_origin_ >= horizon_ * 3 / 4; }

  // The row to fill with a new path. It replaces the oldest once the store is full.
  std::span<float> Add(uint64_t origin) {
    latest_origin_ = origin;
    const size_t row = added_++ % kMost;
    if (row >= size()) {
      if (paths_.size() == paths_.capacity()) paths_.reserve(std::min(2 * size() + 8, kMost) * horizon_);
      paths_.resize(paths_.size() + horizon_);
    }
    return std::span(paths_).subspan(std::min(row, size() - 1) * horizon_, horizon_);
  }

  void Write(std::span<const double> scales, std::vector<double>& out) const {
    out.resize(paths_.size());
    for (size_t first = 0; first < paths_.size(); first += horizon_) {
      std::transform(scales.begin(), scales.end(), &paths_[first], &out[first], std::multiplies());
    }
  }

  void Transfer(Archive& archive) {
    archive(added_, latest_origin_, paths_);
    archive.Require(
        paths_.size() % horizon_ == 0 &&
            std::ranges::all_of(paths_, [](float error) { return error >= -1e3F && error <= 1e3F; }),
        "the error paths are invalid");
  }

 private:
  static constexpr size_t kMost = 96;

  size_t horizon_;
  uint64_t added_ = 0;
  uint64_t latest_origin_ = 0;
  std::vector<float> paths_;
};

}  // namespace takens
