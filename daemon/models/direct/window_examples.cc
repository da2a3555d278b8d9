#include "models/direct/window_examples.h"

namespace takens {

constexpr size_t kChunk = 256;  // Tuned: the positions computed at once.

WindowExamples::WindowExamples(const LongWindow& window, const Series& series, size_t leads, size_t most)
    : values_(series.values().data()) {
  size_t from = 0;
  for (const CycleProfile& profile : window.cycle_profiles()) {
    std::span<double> whole = profiles_.emplace_back(series.size());
    for (size_t first = 0; first < whole.size(); first += kChunk) {
      profile.Write(series.values(), first, whole.subspan(first, std::min(kChunk, whole.size() - first)));
    }
    from = std::max<size_t>(from, profile.Lag(1) + kAnomalySpan);
  }
  origins_ = series.Origins(window.span(), leads, from, most);
  std::erase_if(origins_, [&](size_t origin) {
    return std::ranges::any_of(profiles_, [&](const std::vector<double>& profile) {
      return AnyNan(&profile[origin - kAnomalySpan], kAnomalySpan + leads);
    });
  });
}

LongWindow::View WindowExamples::At(size_t origin) const {
  LongWindow::View view{values_ + origin};
  for (size_t i = 0; i < profiles_.size(); ++i) view.profiles[i] = &profiles_[i][origin];
  return view;
}

}  // namespace takens
