#include "numerics/prior/lag_features.h"

#include <algorithm>
#include <cassert>

namespace takens::numerics::prior {
namespace {

using Column = Floats<kCandidates>;

// All tuned.
constexpr float kQuietVariance = 0.01F;  // Added to both sides of a ratio, so that two flat windows agree.
constexpr float kMostGain = 3;
constexpr int kSequelSlots = 32;
constexpr int kMostSequelStride = 8;

// How the latest values and a candidate's go together, over one window.
struct Likeness {
  Column correlation = Column::Zero();
  Column step_correlation = Column::Zero();  // Of their changes.
  Column gain = Column::Ones();
  Column mean = Column::Zero();  // The candidate's.
};

Likeness LikenessOver(int window, const Context& context, const Candidates& candidates) {
  // Sums of a, b, aa, bb and ab, and the last three for their changes.
  Floats<kCandidates, 8> sums = Floats<kCandidates, 8>::Zero();
  Column terms = Column::Ones();
  Column first = Column::Zero();
  const float* a = context.data();
  for (int c = 0; c < candidates.count(); ++c) {
    const float* b = a + candidates.lag(c);
    const int count = std::min(window, context.size() - candidates.lag(c) - 1);
    float sa = 0, sb = 0, aa = 0, bb = 0, ab = 0, daa = 0, dbb = 0, dab = 0;
#pragma omp simd reduction(+ : sa, sb, aa, bb, ab, daa, dbb, dab)
    for (int i = 0; i < count; ++i) {
      const float x = a[i] - a[0], y = b[i] - b[0], dx = a[i] - a[i + 1], dy = b[i] - b[i + 1];
      sa += x, sb += y, aa += x * x, bb += y * y, ab += x * y;
      daa += dx * dx, dbb += dy * dy, dab += dx * dy;
    }
    sums.row(c) << sa, sb, aa, bb, ab, daa, dbb, dab;
    terms[c] = static_cast<float>(std::max(count, 1));
    first[c] = b[0];
  }
  sums.colwise() /= terms;
  const Column own = (sums.col(2) - sums.col(0).square()).max(0);
  const Column other = (sums.col(3) - sums.col(1).square()).max(0);
  constexpr float kLeastStep = kLeastVariance * kLeastVariance;
  return {
      (sums.col(4) - sums.col(0) * sums.col(1)) / ((own + kLeastVariance) * (other + kLeastVariance)).sqrt(),
      sums.col(7) / ((sums.col(5) + kLeastStep) * (sums.col(6) + kLeastStep)).sqrt(),
      ((own + kQuietVariance) / (other + kQuietVariance)).sqrt(), first + sums.col(1)};
}

// What followed each candidate.
struct Sequel {
  Column mean;
  Column variance;
  Column oddity;  // Its distance from what followed the good matches, so that one odd day stands out.
};

Sequel SequelOf(const Context& context, const Candidates& candidates, const Column& aperiodicity) {
  const int stride = std::clamp(static_cast<int>(candidates.period()) / kSequelSlots, 1, kMostSequelStride);
  Floats<kCandidates, kSequelSlots> values;
  for (int c = 0; c < kCandidates; ++c) {
    const int lag = candidates.lag(c);
    const int step = stride % lag;
    for (int i = 0, age = lag - 1; i < kSequelSlots; ++i, age += (age < step ? lag : 0) - step)
      values(c, i) = context[age];
  }
  Column weights = (aperiodicity + 2 * kQuietVariance).cube().inverse();
  weights.tail(kCandidates - candidates.count()).setZero();
  weights /= weights.sum();
  Sequel sequel{values.rowwise().mean(), Column::Zero(), Column::Zero()};
  for (int i = 0; i < kSequelSlots; ++i) {
    const Column centred = values.col(i) - sequel.mean;
    sequel.variance += centred.square() / kSequelSlots;
    sequel.oddity += (centred - (weights * centred).sum()).square() / kSequelSlots;
  }
  return sequel;
}

}  // namespace

LagFeatures::LagFeatures(const Context& context, const LagScan& scan, const Candidates& candidates) {
  const auto each = [&](auto of_lag) {
    Column column;
    for (int c = 0; c < kCandidates; ++c) column[c] = static_cast<float>(of_lag(candidates.lag(c)));
    return column;
  };
  const auto from = [&](const LagScan::Table& table, int window, int shift = 0) {
    return each([&](int lag) { return table(std::min(lag + shift, context.size() - 1), window); });
  };
  const auto centred = [&](const Column& column) -> Column {
    return column - column.head(candidates.count()).mean();
  };
  int added = 0;
  const auto add = [&](const Column& column) { columns.col(added++) = column; };

  // How well it matches.
  for (int window = 0; window <= LagScan::kLongest; ++window) {
    const Column variance = from(scan.variance, window);
    const Column offset = from(scan.offset, window);
    const Column mismatch = LogSize(variance);
    add(mismatch);
    add(LogSize(variance + offset.square()));
    add(2 * centred(mismatch));
    add(Squash(2 * offset));
    if (window < kOffsets) offsets.col(window) = offset;
  }
  for (int window = 1; window <= LagScan::kLongest; ++window) {
    const Column beside = (from(scan.distance, window, -1) + from(scan.distance, window, 1)) / 2;
    const Column sharpness = (beside + kLeastVariance) / (from(scan.distance, window) + kLeastVariance);
    add(Squash((4 * sharpness.log()).max(-1)));
  }
  const Column aperiodicity = each([&](int lag) { return scan.aperiodicity[lag]; });
  const Column log_aperiodicity = 2 * LogSize(aperiodicity);
  add(aperiodicity.min(2) - 0.5F);
  add(log_aperiodicity - log_aperiodicity.head(candidates.count()).minCoeff());

  // How long it is.
  const Column lags = each([](int lag) { return lag; });
  const auto size = static_cast<float>(context.size());
  assert(added == kLengthColumn);
  add(0.5F * lags.log() - 2);
  add(2 / size * lags - 1);
  add(0.5F * (size - lags).log() - 2);
  const Column periods = lags / candidates.period();
  const Column weeks = (periods / kDaysInWeek).round().max(1);
  add(0.7F * periods.log());
  add((1 - 12 * (periods - periods.round()).abs()).max(0));
  add((2 - 8 * (periods - kDaysInWeek * weeks).abs()).max(0));
  add((2 - 8 * (periods - 1).abs()).max(0));
  constexpr int kDay = kCustomaryDays[0];
  add(each([](int lag) { return lag % kDay == 0 ? 2 : lag % (kDay / 2) == 0 ? 0.7 : 0; }));
  add(each([](int lag) { return 2 * std::ranges::count(kCustomaryDays, lag); }));
  add(each([](int lag) { return lag % (kDaysInWeek * kDay) == 0 ? 2 : 0; }));

  // Its shape, and what came next.
  for (const int window : {2, 1}) {
    const Likeness likeness = LikenessOver(LagScan::kWindows[window], context, candidates);
    add(likeness.correlation);
    add(1.5F * likeness.step_correlation);
    add(likeness.gain.log());
    stretch = likeness.gain.min(kMostGain) - 1;
    pivot = likeness.mean;
  }
  const Sequel sequel = SequelOf(context, candidates, aperiodicity);
  add(centred(LogSize(sequel.oddity)));
  add(LogSize(sequel.variance));
  add(Squash(sequel.mean + offsets.col(1)));
  const Column latest_miss = context[0] - each([&](int lag) { return context[lag]; }) - offsets.col(0);
  add(Squash(2 * latest_miss / (from(scan.variance, 1) + kQuietVariance).sqrt()));
  assert(added == kLagFeatures);
}

}  // namespace takens::numerics::prior
