#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace takens {

// Neighbouring leads behave alike and outcomes are scarce, so weights and quantiles are learned for groups
// of leads that widen geometrically. Leads count from 0 here, and the edges do not depend on the horizon.
class LeadGroups {
 public:
  explicit LeadGroups(size_t horizon) {
    for (size_t edge = 1; edge < horizon; edge *= 2) edges_.push_back(edge);
    edges_.push_back(horizon);
  }

  size_t size() const { return edges_.size() - 1; }
  size_t horizon() const { return edges_.back(); }
  size_t first(size_t group) const { return edges_[group]; }
  size_t end(size_t group) const { return edges_[group + 1]; }
  size_t width(size_t group) const { return end(group) - first(group); }

  // Calls visit(group, first, end) for each group's part of the leads [from, to).
  template <class Visit>
  void Split(size_t from, size_t to, Visit visit) const {
    for (size_t group = 0; group < size() && first(group) < to; ++group) {
      if (end(group) > from) visit(group, std::max(from, first(group)), std::min(to, end(group)));
    }
  }

  // A value at `lead` of `group` slides from the previous group's to its own, so that curves have no steps.
  // This is its own group's share.
  double Share(size_t group, size_t lead) const {
    return std::min(1.0, 2.0 * (lead - first(group) + 1) / (first(group) + 1));
  }

 private:
  std::vector<size_t> edges_ = {0};
};

}  // namespace takens
