#include "models/direct/long_window.h"

#include <cassert>

#include "archive/archive.h"
#include "models/cycles.h"
#include "numerics/vectors.h"

namespace takens {

// All tuned, unless said otherwise.
constexpr size_t kRunPerSpan = 5;         // The typical run over the longest window.
constexpr size_t kRunPerAnomalySpan = 4;  // Shorter runs get no profiles.
constexpr uint32_t kRecentCycles = 9;     // Each cycle has a profile of its last repeat, and one of so many.
constexpr uint32_t kDelayedCycles = 3;
constexpr uint32_t kManyCycles = 30;       // A lone cycle has a profile of so many too,
constexpr double kLeastManyCycles = 20;    // once the series holds this many.
constexpr size_t kMostSavedBlocks = 1024;  // A sanity bound.
constexpr int kWidestBlock = 4096;         // A sanity bound.

LongWindow::LongWindow(int detail, size_t span, const FitRequest& request) {
  const size_t run = request.series.typical_run();
  span = std::clamp<size_t>(run / kRunPerSpan, 1, span);
  for (size_t covered = 0, width = 1; covered + width <= span;) {
    widths_.push_back(width);
    covered += width;
    if (covered == 2 * detail * width) width *= 2;
  }
  if (run < kRunPerAnomalySpan * kAnomalySpan) return;
  for (const size_t cycle : request.cycles) {
    if (2 * cycle > request.series.size()) continue;
    const double period = ExactLength(request.series, cycle);
    profiles_.push_back({period, 1});
    profiles_.push_back({period, kRecentCycles});
  }
  // With the week's profile as of a day ago, a model can tell how unusual yesterday was at this hour.
  if (profiles() == kMostProfiles - 1)
    profiles_.push_back({profiles_[2].period, kDelayedCycles, profiles_[0].period});
  if (profiles() == 2 && kLeastManyCycles * profiles_[0].period < request.series.size())
    profiles_.push_back({profiles_[0].period, kManyCycles});
}

size_t LongWindow::span() const {
  return std::max<size_t>(std::reduce(widths_.begin(), widths_.end()), profiles_.empty() ? 0 : kAnomalySpan);
}

size_t LongWindow::BlocksWithin(size_t steps) const {
  size_t count = 0;
  for (size_t covered = 0; count < blocks() && covered < steps; ++count) covered += widths_[count];
  return count;
}

LongWindow LongWindow::Stretched(double factor) const {
  LongWindow stretched = *this;
  for (CycleProfile& profile : stretched.profiles_) {
    profile.period *= factor;
    profile.delay *= factor;
  }
  return stretched;
}

bool LongWindow::ViewLatest(Table table, size_t leads, View& view) const {
  assert(table.cache != nullptr);
  // The model was fitted without the cycles of an earlier regime, and they would mislead it.
  if (table.regime_start < table.end)
    table.target = table.target.last(std::min<uint64_t>(table.target.size(), table.end - table.regime_start));
  if (std::min(table.unbroken, table.target.size()) < span()) return false;
  view.values = std::to_address(table.target.end());
  for (size_t i = 0; i < profiles(); ++i) {
    const std::span<const double> stretch = profiles_[i].Latest(table, leads);
    if (table.unbroken < table.target.size() || table.target.size() < profiles_[i].Lag(1) + kAnomalySpan) {
      if (AnyNan(stretch.data(), stretch.size())) return false;
    }
    view.profiles[i] = &stretch[kAnomalySpan];
  }
  return true;
}

void LongWindow::WriteBlocks(const View& view, double* out) const {
  numerics::BlockMeans(view.values, widths_, out);
}

void LongWindow::WriteAnomalies(const View& view, double* out) const {
  if (profiles_.empty()) return;
  std::array<double, kAnomalyBlocks.size()> actual;
  numerics::BlockMeans(view.values, kAnomalyBlocks, actual.data());
  for (size_t i = 0; i < profiles(); ++i, out += actual.size()) {
    numerics::BlockMeans(view.profiles[i], kAnomalyBlocks, out);
    for (size_t j = 0; j < actual.size(); ++j) out[j] = actual[j] - out[j];
  }
}

void LongWindow::WriteProfile(const View& view, size_t profile, std::span<double> out) const {
  const size_t period = profiles_[profile].steps();
  for (size_t done = 0; done < out.size(); done += period) {
    std::copy_n(view.profiles[profile], std::min(period, out.size() - done), &out[done]);
  }
}

void LongWindow::Transfer(Archive& archive) {
  archive(1, widths_)(2, profiles_);
  archive.Require(!widths_.empty() && widths_.size() <= kMostSavedBlocks && profiles() <= kMostProfiles &&
                      std::ranges::min(widths_) > 0 && std::ranges::max(widths_) <= kWidestBlock,
                  "a window is invalid");
}

}  // namespace takens
