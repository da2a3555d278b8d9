#pragma once

#include <array>
#include <vector>

#include "models/fit_request.h"

namespace takens {

// What the direct models see of the past. Recent values come one by one and older ones as ever wider block
// means, so a long window needs few numbers. Each cycle adds profiles: the median of the same phase over
// earlier cycles, which is known for the future as well.
class LongWindow {
 public:
  static constexpr size_t kMostProfiles = 5;
  // Blocks over which the series is compared with each profile, newest first.
  static constexpr std::array<int, 6> kAnomalyBlocks = {1, 1, 2, 4, 8, 32};
  static constexpr size_t kAnomalySpan = 48;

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
  // How many blocks lie within `steps` of the origin.
  size_t BlocksWithin(size_t steps) const;
  void KeepBlocks(size_t count) { widths_.resize(count); }

  // The same window for a copy of the series that runs `factor` times as slowly.
  LongWindow Stretched(double factor) const;

  // Views at the end of `past`, valid until its notes change. False if any of it would be NaN.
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

  // The profiles over a whole series, computed once for training.
  class Examples {
   public:
    Examples(const LongWindow& window, const Series& series, size_t leads, size_t most);
    const std::vector<size_t>& origins() const { return origins_; }
    View At(size_t origin) const;

   private:
    const double* values_;
    std::vector<std::vector<double>> profiles_;
    std::vector<size_t> origins_;
  };

 private:
  struct Profile {
    double period = 1;
    uint32_t cycles = 1;
    double delay = 0;

    size_t Lag(size_t cycles_back) const { return std::lround(cycles_back * period + delay); }
    size_t steps() const { return std::lround(period); }

    // Writes the profile for the positions from `first` on, up to one period past the end of `values`.
    void Write(std::span<const double> values, size_t first, std::span<double> out) const;
    // The profile from kAnomalySpan slots before the end of the past to `leads` after, through its notes.
    std::span<const double> Latest(const Table& table, size_t leads) const;
    bool operator==(const Profile&) const = default;
    void Transfer(Archive& archive);
  };

  std::vector<int> widths_;
  std::vector<Profile> profiles_;
};

}  // namespace takens
