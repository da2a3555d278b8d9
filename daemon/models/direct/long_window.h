#pragma once

#include <array>
#include <vector>

#include "models/direct/cycle_profile.h"
#include "models/fit_request.h"

namespace takens {

// What the direct models see of the target. Recent values come one by one and older ones as ever wider block
// means, so a long window needs few numbers. Each cycle adds profiles: a trimmed mean of the same phase over
// earlier cycles, which is known for the future as well.
class LongWindow {
 public:
  static constexpr size_t kMostProfiles = 5;  // Derived: two for each of two cycles, and a delayed one.
  // Blocks over which the series is compared with each profile, newest first. Tuned.
  static constexpr std::array<int, 6> kAnomalyBlocks = {1, 1, 2, 4, 8, 32};
  static_assert(std::accumulate(kAnomalyBlocks.begin(), kAnomalyBlocks.end(), 0) == kAnomalySpan);

  // The series and its profiles, each pointing at one origin.
  struct View {
    const double* values = nullptr;
    std::array<const double*, kMostProfiles> profiles = {};
  };

  LongWindow() = default;
  // `detail` blocks share each width. The window covers at most `span` steps.
  LongWindow(int detail, size_t span, const FitRequest& request);

  size_t span() const;
  size_t blocks() const { return widths_.size(); }
  size_t profiles() const { return profiles_.size(); }
  std::span<const CycleProfile> cycle_profiles() const { return profiles_; }
  // How many blocks lie within `steps` of the origin.
  size_t BlocksWithin(size_t steps) const;
  void KeepBlocks(size_t count) { widths_.resize(count); }

  // The same window for a copy of the series that runs `factor` times as slowly.
  LongWindow Stretched(double factor) const;

  // Views at the end of `table`, valid until its cache changes. False if any of it would be NaN.
  bool ViewLatest(Table table, size_t leads, View& view) const;

  // The block means, newest first.
  void WriteBlocks(const View& view, double* out) const;
  // For each profile, the block means of the series minus the profile.
  void WriteAnomalies(const View& view, double* out) const;
  size_t anomalies() const { return profiles() * kAnomalyBlocks.size(); }
  // A profile for the coming leads. Beyond one cycle it repeats, since later cycles have not been seen.
  void WriteProfile(const View& view, size_t profile, std::span<double> out) const;

  bool operator==(const LongWindow&) const = default;
  void Transfer(Archive& archive);

 private:
  std::vector<int> widths_;
  std::vector<CycleProfile> profiles_;
};

}  // namespace takens
