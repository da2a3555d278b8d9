#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "numerics/api.h"

namespace takens::numerics {

// Finds exact nearest neighbours in a packed tree of bounding boxes, nearest box first (Roussopoulos, Kelley
// and Vincent, SIGMOD 1995). A node has as many children as a vector has lanes.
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
  explicit PointIndex(std::vector<Entry> entries);

  Entry at(uint32_t place) const;
  size_t bytes() const;

  static constexpr size_t kMostMatches = 24;

  // Fills `matches`, nearest first. Returns false if there are too few points at a finite distance.
  bool FindNearest(const Point& query, Labels excluded, std::span<Match> matches) const;

 private:
  static constexpr size_t kLanes = 16;  // Derived: the floats in the widest vector.
  using Block = std::array<std::array<float, kLanes>, kDimensions>;

  struct Node {
    Block low;
    Block high;
  };

  class Ranking;

  // At height 0 the node is a block of points.
  void Search(size_t height, size_t node, const Point& query, Labels excluded, Ranking& ranking) const;
  void Prefetch(size_t height, size_t node) const;

  std::vector<std::vector<Node>> levels_;  // The lowest first.
  std::vector<Block> blocks_;              // The last is padded with infinities.
  std::vector<uint32_t> labels_;
};

}  // namespace takens::numerics
