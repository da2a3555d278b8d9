#include "models/long_window.h"

#include <numeric>
#include <tuple>

#include "archive/archive.h"
#include "models/cycles.h"
#include "models/forecast_cache.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

bool AnyNan(const double* values, size_t count) { return std::isnan(std::reduce(values, values + count)); }

}  // namespace

LongWindow::LongWindow(int detail, size_t span, const FitRequest& request) {
  const size_t run = request.series.typical_run();
  span = std::clamp<size_t>(run / 5, 1, span);
  for (size_t covered = 0, width = 1; covered + width <= span;) {
    widths_.push_back(width);
    covered += width;
    if (covered == 2 * detail * width) width *= 2;
  }
  if (run < 4 * kAnomalySpan) return;
  for (const size_t cycle : request.cycles) {
    if (2 * cycle > request.series.size()) continue;
    const double period = ExactLength(request.series, cycle);
    profiles_.push_back({period, 1});
    profiles_.push_back({period, 9U});
  }
  // With the week's profile as of a day ago, a model can tell how unusual yesterday was at this hour.
  if (profiles() == 4) profiles_.push_back({profiles_[2].period, 3U, profiles_[0].period});
  if (profiles() == 2 && 20 * profiles_[0].period < request.series.size())
    profiles_.push_back({profiles_[0].period, 30});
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
  for (Profile& profile : stretched.profiles_) {
    profile.period *= factor;
    profile.delay *= factor;
  }
  return stretched;
}

void LongWindow::Profile::Write(std::span<const double> values, size_t first, std::span<double> out) const {
  thread_local std::vector<double> table;
  const size_t width = out.size();
  table.resize(cycles * width);
  for (size_t row = 0; row < cycles; ++row) {
    const size_t lag = Lag(row + 1);
    const size_t absent = std::min(lag - std::min(lag, first), width);
    std::fill_n(&table[row * width], absent, NAN);
    if (absent < width)
      std::copy_n(&values[first + absent - lag], width - absent, &table[row * width + absent]);
  }
  if (AnyNan(table.data(), table.size())) {
    // Cycles that are absent are stood in for, in turn, by those that are present.
    for (size_t column = 0; column < width; ++column) {
      size_t present = 0;
      for (size_t row = 0; row < cycles; ++row) {
        if (!std::isnan(table[row * width + column]))
          table[present++ * width + column] = table[row * width + column];
      }
      for (size_t row = present; row < cycles; ++row) {
        table[row * width + column] = present == 0 ? NAN : table[(row - present) * width + column];
      }
    }
  }

  // The mean of the middle third is as robust as the median and less noisy. Many cycles need no trimming.
  const size_t dropped = cycles < 16 ? cycles / 3 : 0;
  if (dropped > 0) numerics::SortColumns(table, width);
  const double share = 1.0 / (cycles - 2 * dropped);
  std::ranges::fill(out, 0);
  for (size_t row = dropped; row < cycles - dropped; ++row) {
    for (size_t column = 0; column < width; ++column) out[column] += share * table[row * width + column];
  }
}

std::span<const double> LongWindow::Profile::Latest(const Table& table, size_t leads) const {
  constexpr size_t kForesight = 32;
  std::vector<ForecastCache::Profile>& notes = table.cache->profiles;
  auto note = std::ranges::find_if(notes, [&](const ForecastCache::Profile& other) {
    return other.period == period && other.cycles == cycles && other.delay == delay;
  });
  const bool asked_before = note != notes.end();
  if (!asked_before) {
    note = std::ranges::find(notes, 0U, &ForecastCache::Profile::cycles);
    if (note == notes.end()) note = notes.emplace(note);
    std::tie(note->period, note->cycles, note->delay) = std::tie(period, cycles, delay);
  }

  const uint64_t first = table.end - kAnomalySpan;
  const size_t count = kAnomalySpan + std::min(leads, steps());
  std::vector<double>& values = note->values;
  const bool usable = asked_before && note->oldest == table.first() && first - note->first <= values.size();
  if (!usable || first + count > note->first + values.size()) {
    values.erase(values.begin(), usable ? values.begin() + (first - note->first) : values.end());
    note->oldest = table.first();
    note->first = first;
    const size_t kept = values.size();
    const size_t wanted = std::min(count + (asked_before ? kForesight : 0), kAnomalySpan + Lag(1));
    values.reserve(wanted);
    values.resize(wanted);
    Write(table.target, first + kept - table.first(), std::span(values).subspan(kept));
  }
  return std::span(values).subspan(first - note->first, count);
}

bool LongWindow::ViewLatest(Table table, size_t leads, View& view) const {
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

void LongWindow::Profile::Transfer(Archive& archive) {
  archive(1, period)(2, cycles)(3, delay);
  archive.Require(period >= 1 && period < 1e9 && delay >= 0 && delay < 1e9 && cycles > 0 && cycles <= 32,
                  "a profile is invalid");
}

void LongWindow::Transfer(Archive& archive) {
  archive(1, widths_)(2, profiles_);
  archive.Require(!widths_.empty() && widths_.size() <= 1024 && profiles() <= kMostProfiles &&
                      std::ranges::all_of(widths_, [](int width) { return width > 0 && width <= 4096; }),
                  "a window is invalid");
}

LongWindow::Examples::Examples(const LongWindow& window, const Series& series, size_t leads, size_t most)
    : values_(series.values().data()) {
  constexpr size_t kStretch = 256;
  size_t from = 0;
  for (const Profile& profile : window.profiles_) {
    std::span<double> whole = profiles_.emplace_back(series.size());
    for (size_t first = 0; first < whole.size(); first += kStretch) {
      profile.Write(series.values(), first, whole.subspan(first, std::min(kStretch, whole.size() - first)));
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

LongWindow::View LongWindow::Examples::At(size_t origin) const {
  View view{values_ + origin};
  for (size_t i = 0; i < profiles_.size(); ++i) view.profiles[i] = &profiles_[i][origin];
  return view;
}

}  // namespace takens
