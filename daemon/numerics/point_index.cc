#include "numerics/point_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace takens::numerics {

PointIndex::PointIndex(std::span<const Entry> entries) {
  std::vector<std::pair<float, uint32_t>> order(entries.size());
  for (size_t i = 0; i < order.size(); ++i) order[i] = {entries[i].point[0], i};
  std::ranges::sort(order);
  Block padding;
  for (auto& row : padding) row.fill(INFINITY);
  blocks_.assign((order.size() + kLanes - 1) / kLanes, padding);
  labels_.resize(order.size());
  for (size_t place = 0; place < order.size(); ++place) {
    const Entry& entry = entries[order[place].second];
    labels_[place] = entry.label;
    for (size_t axis = 0; axis < kDimensions; ++axis)
      blocks_[place / kLanes][axis][place % kLanes] = entry.point[axis];
  }
}

PointIndex::Entry PointIndex::at(uint32_t place) const {
  Entry entry{.point = {}, .label = labels_[place]};
  for (size_t axis = 0; axis < kDimensions; ++axis)
    entry.point[axis] = blocks_[place / kLanes][axis][place % kLanes];
  return entry;
}

bool PointIndex::FindNearest(const Point& query, Labels excluded, std::span<Match> matches) const {
  std::ranges::fill(matches, Match{INFINITY, 0});
  const auto scan = [&](size_t block) {
    const float bar = matches.back().squared_distance;
    std::array<float, kLanes> distances;
    uint32_t nearer = 0;
#pragma omp simd reduction(| : nearer)
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      float sum = 0;
#pragma GCC unroll 16
      for (size_t axis = 0; axis < kDimensions; ++axis) {
        const float difference = blocks_[block][axis][lane] - query[axis];
        sum += difference * difference;
      }
      distances[lane] = sum;
      nearer |= static_cast<uint32_t>(sum < bar) << lane;
    }
    for (; nearer != 0; nearer &= nearer - 1) {
      const int lane = std::countr_zero(nearer);
      const Match match{distances[lane], static_cast<uint32_t>(block * kLanes + lane)};
      if (match.squared_distance >= matches.back().squared_distance ||
          labels_[match.place] - excluded.first < excluded.count)
        continue;
      size_t rank = matches.size() - 1;
      for (; rank > 0 && matches[rank - 1].squared_distance > match.squared_distance; --rank)
        matches[rank] = matches[rank - 1];
      matches[rank] = match;
    }
  };

  // The blocks [low, high) have been scanned.
  size_t high =
      std::ranges::upper_bound(blocks_, query[0], {}, [](const Block& block) { return block[0][0]; }) -
      blocks_.begin();
  size_t low = high;
  const auto within_reach = [&](float gap) {
    return gap <= 0 || gap * gap < matches.back().squared_distance;
  };
  for (bool spreading = true; spreading;) {
    const bool down = low > 0 && within_reach(query[0] - blocks_[low - 1][0].back());
    if (down) scan(--low);
    const bool up = high < blocks_.size() && within_reach(blocks_[high][0].front() - query[0]);
    if (up) scan(high++);
    spreading = down || up;
  }
  return std::isfinite(matches.back().squared_distance);
}

}  // namespace takens::numerics
