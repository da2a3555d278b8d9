#include "numerics/point_index.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace takens::numerics {
namespace {

using Entries = std::span<PointIndex::Entry>;

// The least and the greatest of each coordinate.
std::pair<PointIndex::Point, PointIndex::Point> BoundsOf(Entries entries) {
  PointIndex::Point low = entries[0].point;
  PointIndex::Point high = low;
  for (const PointIndex::Entry& entry : entries) {
    for (size_t axis = 0; axis < low.size(); ++axis) {
      low[axis] = std::min(low[axis], entry.point[axis]);
      high[axis] = std::max(high[axis], entry.point[axis]);
    }
  }
  return {low, high};
}

// Splits along the widest axis at a power of two, so that each aligned run of entries lies close together.
void SortSpatially(Entries entries, size_t least) {
  if (entries.size() <= least) return;
  auto [low, widths] = BoundsOf(entries);
  for (size_t axis = 0; axis < low.size(); ++axis) widths[axis] -= low[axis];
  const size_t widest = std::ranges::max_element(widths) - widths.begin();
  const size_t half = std::bit_ceil(entries.size()) / 2;
  std::ranges::nth_element(entries, entries.subspan(half).begin(), {},
                           [&](const PointIndex::Entry& entry) { return entry.point[widest]; });
  SortSpatially(entries.first(half), least);
  SortSpatially(entries.subspan(half), least);
}

}  // namespace

PointIndex::PointIndex(std::vector<Entry> entries) {
  SortSpatially(entries, kLanes);
  Block padding;
  for (auto& row : padding) row.fill(INFINITY);
  const auto put = [](Block& block, size_t lane, const Point& point) {
    for (size_t axis = 0; axis < kDimensions; ++axis) block[axis][lane] = point[axis];
  };
  blocks_.assign((entries.size() + kLanes - 1) / kLanes, padding);
  labels_.resize(entries.size());
  for (size_t place = 0; place < entries.size(); ++place) {
    labels_[place] = entries[place].label;
    put(blocks_[place / kLanes], place % kLanes, entries[place].point);
  }
  for (size_t run = kLanes; run < entries.size(); run *= kLanes) {
    const size_t boxes = (entries.size() + run - 1) / run;
    std::vector<Node>& nodes = levels_.emplace_back((boxes + kLanes - 1) / kLanes, Node{padding, padding});
    for (size_t box = 0; box < boxes; ++box) {
      const auto [low, high] =
          BoundsOf(Entries(entries).subspan(box * run, std::min(run, entries.size() - box * run)));
      put(nodes[box / kLanes].low, box % kLanes, low);
      put(nodes[box / kLanes].high, box % kLanes, high);
    }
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
  if (!blocks_.empty()) Search(levels_.size(), 0, query, excluded, matches);
  return std::isfinite(matches.back().squared_distance);
}

void PointIndex::Search(size_t height, size_t node, const Point& query, Labels excluded,
                        std::span<Match> matches) const {
  // A point is a box of no size.
  const Block& low = height > 0 ? levels_[height - 1][node].low : blocks_[node];
  const Block& high = height > 0 ? levels_[height - 1][node].high : low;
  const float bar = matches.back().squared_distance;
  std::array<float, kLanes> distances;
  uint32_t nearer = 0;
#pragma omp simd reduction(| : nearer)
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    float sum = 0;
#pragma GCC unroll 16
    for (size_t axis = 0; axis < kDimensions; ++axis) {
      const float below = low[axis][lane] - query[axis];
      const float above = query[axis] - high[axis][lane];
      const float outside = below > above ? below : above;
      sum += outside < 0 ? 0 : outside * outside;
    }
    distances[lane] = sum;
    nearer |= static_cast<uint32_t>(sum < bar) << lane;
  }

  if (height > 0) {
    for (;;) {
      const auto nearest = std::ranges::min_element(distances);
      if (!(*nearest < matches.back().squared_distance)) return;
      *nearest = INFINITY;
      Search(height - 1, node * kLanes + (nearest - distances.begin()), query, excluded, matches);
    }
  }
  for (; nearer != 0; nearer &= nearer - 1) {
    const int lane = std::countr_zero(nearer);
    const Match match{distances[lane], static_cast<uint32_t>(node * kLanes + lane)};
    if (match.squared_distance >= matches.back().squared_distance ||
        labels_[match.place] - excluded.first < excluded.count)
      continue;
    size_t rank = matches.size() - 1;
    for (; rank > 0 && matches[rank - 1].squared_distance > match.squared_distance; --rank)
      matches[rank] = matches[rank - 1];
    matches[rank] = match;
  }
}

}  // namespace takens::numerics
