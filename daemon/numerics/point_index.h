#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "numerics/api.h"

namespace takens::numerics {

// Finds exact nearest neighbours. The points are sorted by their first coordinate, and a search spreads out
// from the query's until that alone is too far (Friedman, Baskett and Shustek, IEEE Trans. Computers C-24,
// 1975). So the first coordinate should be the one that varies most.
class TAKENS_NUMERICS PointIndex {
 public:
  static constexpr size_t kDimensions = 12;  // Tuned for delay vectors.
  using Point = std::array<float, kDimensions>;

  struct Entry {
    Point point;
    uint32_t label;
  };
  struct Match {
    float squared_distance;
    uint32_t place;
  };
  // The labels [first, first + count).
  struct Labels {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  PointIndex() = default;
  explicit PointIndex(std::span<const Entry> entries);

  Entry at(uint32_t place) const;

  // Fills `matches`, nearest first. Returns false if there are too few points at a finite distance.
  bool FindNearest(const Point& query, Labels excluded, std::span<Match> matches) const;

 private:
  static constexpr size_t kLanes = 16;  // Derived: the floats in the widest vector.
  using Block = std::array<std::array<float, kLanes>, kDimensions>;

  std::vector<Block> blocks_;  // The last is padded with infinities.
  std::vector<uint32_t> labels_;
};

}  // namespace takens::numerics
