#include "numerics/point_index.h"

#include <algorithm>
#include <bit>
#include <cassert>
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

// The one of these lanes whose distance is least, to all but its last bits, which give way to the lane's
// number.
template <size_t Lanes>
uint32_t NearestOf(const std::array<float, Lanes>& distances, uint32_t lanes) {
  constexpr uint32_t kLaneBits = Lanes - 1;
  std::array<uint32_t, Lanes> bits = std::bit_cast<decltype(bits)>(distances);
  uint32_t least = UINT32_MAX;
#pragma omp simd reduction(min : least)
  for (uint32_t lane = 0; lane < Lanes; ++lane) {
    const uint32_t key = (bits[lane] & ~kLaneBits) | lane | ((lanes >> lane & 1) - 1);
    least = key < least ? key : least;
  }
  return least & kLaneBits;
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

size_t PointIndex::bytes() const {
  size_t bytes = std::span(blocks_).size_bytes() + std::span(labels_).size_bytes();
  for (const std::vector<Node>& nodes : levels_) bytes += std::span(nodes).size_bytes();
  return bytes;
}

// The nearest matches so far. Each is one integer, with the distance's bits above the place's: floats that
// are not negative are in the order of their bits, and an insertion then needs no branch.
class PointIndex::Ranking {
 public:
  explicit Ranking(size_t size) : size_(size) {
    keys_.fill(KeyOf({INFINITY, 0}));
    keys_[0] = 0;
  }

  Match operator[](size_t rank) const {
    const int64_t key = keys_[rank + 1];
    return {std::bit_cast<float>(static_cast<uint32_t>(key >> 32)), static_cast<uint32_t>(key)};
  }
  float bar() const { return (*this)[size_ - 1].squared_distance; }

  void Insert(Match match) {
    const int64_t key = KeyOf(match);
    std::array<int64_t, kMostMatches> next;
#pragma omp simd
    for (size_t i = 0; i < kMostMatches; ++i) {
      const int64_t before = keys_[i] > key ? keys_[i] : key;
      next[i] = keys_[i + 1] < before ? keys_[i + 1] : before;
    }
    std::ranges::copy(next, keys_.begin() + 1);
  }

 private:
  static int64_t KeyOf(Match match) {
    return int64_t{std::bit_cast<uint32_t>(match.squared_distance)} << 32 | match.place;
  }

  size_t size_;
  std::array<int64_t, kMostMatches + 1> keys_;  // After a sentinel.
};

bool PointIndex::FindNearest(const Point& query, Labels excluded, std::span<Match> matches) const {
  assert(matches.size() <= kMostMatches);
  Ranking ranking(matches.size());
  if (!blocks_.empty()) Search(levels_.size(), 0, query, excluded, ranking);
  for (size_t rank = 0; rank < matches.size(); ++rank) matches[rank] = ranking[rank];
  return std::isfinite(ranking.bar());
}

void PointIndex::Search(size_t height, size_t node, const Point& query, Labels excluded,
                        Ranking& ranking) const {
  // A point is a box of no size.
  const Block& low = height > 0 ? levels_[height - 1][node].low : blocks_[node];
  const Block& high = height > 0 ? levels_[height - 1][node].high : low;
  const float bar = ranking.bar();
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

  if (height == 0) {
    for (; nearer != 0; nearer &= nearer - 1) {
      const uint32_t lane = std::countr_zero(nearer);
      const auto place = static_cast<uint32_t>(node * kLanes + lane);
      if (labels_[place] - excluded.first >= excluded.count) ranking.Insert({distances[lane], place});
    }
    return;
  }
  // In a fleet the index is seldom in the cache, so each child is fetched while the one before is searched.
  for (uint32_t next = NearestOf(distances, nearer); nearer != 0;) {
    const uint32_t lane = next;
    nearer &= ~(1U << lane);
    next = NearestOf(distances, nearer);
    if (distances[lane] >= ranking.bar()) continue;
    if (nearer != 0) Prefetch(height - 1, node * kLanes + next);
    Search(height - 1, node * kLanes + lane, query, excluded, ranking);
  }
}

void PointIndex::Prefetch(size_t height, size_t node) const {
  const auto fetch = [](const Block& block) {
    for (const auto& row : block) __builtin_prefetch(&row);
  };
  if (height == 0) {
    fetch(blocks_[node]);
    __builtin_prefetch(&labels_[node * kLanes]);
  } else {
    fetch(levels_[height - 1][node].low);
    fetch(levels_[height - 1][node].high);
  }
}

}  // namespace takens::numerics
