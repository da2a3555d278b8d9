#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace takens {

// Neighbouring leads behave alike and outcomes are scarce, so weights and quantiles are learned for groups
// of leads that widen geometrically. Leads count from 0 here, and the edges do not depend on the horizon.
class LeadGroups {
 public:
  explicit LeadGroups(size_t horizon) : horizon_(horizon), size_(std::bit_width(horizon - 1) + 1) {}

  size_t size() const { return size_; }
  size_t horizon() const { return horizon_; }
  static size_t Of(size_t lead) { return std::bit_width(lead); }
  // The first group stands in for the one before it.
  static size_t Before(size_t group) { return std::max<size_t>(group, 1) - 1; }
  static constexpr size_t first(size_t group) { return (size_t{1} << group) / 2; }
  size_t end(size_t group) const { return std::min(first(group + 1), horizon_); }
  size_t width(size_t group) const { return end(group) - first(group); }

  // Calls visit(group, first, end) for each group's part of the leads [from, to).
  template <class Visit>
  void Split(size_t from, size_t to, Visit visit) const {
    for (size_t group = Of(from); from < to; from = first(++group)) {
      visit(group, from, std::min(to, end(group)));
    }
  }

  // A value at `lead` of `group` slides from the previous group's to its own, so that curves have no steps.
  // This is its own group's share.
  static double Share(size_t group, size_t lead) {
    static constexpr auto kSlopes = [] {
      std::array<double, std::numeric_limits<uint32_t>::digits> slopes = {};
      for (size_t i = 0; i < slopes.size(); ++i) slopes[i] = 2.0 / static_cast<double>(first(i) + 1);
      return slopes;
    }();
    return std::min(1.0, kSlopes[group] * static_cast<int>(lead - first(group) + 1));
  }

 private:
  size_t horizon_;
  size_t size_;
};

}  // namespace takens
