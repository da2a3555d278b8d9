#include "calendar/week_profile.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "archive/archive.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr int kSaturday = 5;
constexpr int kSunday = 6;
constexpr int kHoliday = 7;
constexpr int kKindsOfDay = 8;

// All tuned.
constexpr double kWeightOfDayBefore = 0.96;
constexpr double kNoiseShare = 0.5;   // Much of a day's noise is its level, which the departures take up.
constexpr double kFlatScaleDays = 1;  // The scales start as if so many days had strayed alike at all hours.
// Those of working days, and of days off, start as if so many had strayed as all days do.
constexpr double kCommonScaleDays = 2;
// Root mean square difference from a working day, over that day's swing.
constexpr double kLeastWeekend = 0.1;
constexpr double kFarthestVote = 2;   // From the median, in mean deviations.
constexpr double kLeastSwitch = 0.5;  // Of the swing, within an hour.
constexpr int kFewestForHabit = 2;    // One day may be an odd one.
constexpr size_t kDaysToChange = 3;   // Two may be holidays, as at Christmas.
constexpr size_t kLeastSilentHours = 2;
constexpr size_t kFewestToDropOne = 4;  // Days, from which a scale leaves out the farthest.

using Curve = std::vector<double>;

struct WeightedDay {
  std::span<const float> means;
  double weight = 0;
  int kind = 0;
  // The bins before a first reading, or in an outage, say nothing of when the sensor is silent.
  size_t watched_from = 0;
  size_t watched_to = 0;
};

struct Vote {
  double value = 0;
  double weight = 0;
};

int KindOfDay(int32_t date, const CivilCalendar& civil) {
  constexpr int kThursday = 3;  // 1 January 1970.
  return civil.IsHoliday(date) ? kHoliday : (date % 7 + 7 + kThursday) % 7;
}

bool IsDayOff(int kind) { return kind >= kSaturday; }

double WeightedMedian(std::vector<Vote>& votes) {
  std::ranges::sort(votes, {}, &Vote::value);
  double left = 0;
  for (const Vote& vote : votes) left += vote.weight / 2;
  return std::find_if(votes.begin(), votes.end() - 1,
                      [&](const Vote& vote) { return (left -= vote.weight) <= 0; })
      ->value;
}

// The mean of the votes that are near the median, which leaves out any distant minority.
double RobustMean(std::vector<Vote>& votes) {
  const double median = WeightedMedian(votes);
  double deviations = 0;
  double total = 0;
  for (const Vote& vote : votes) {
    deviations += vote.weight * std::abs(vote.value - median);
    total += vote.weight;
  }
  double sum = 0;
  double kept = 0;
  for (const Vote& vote : votes) {
    if (std::abs(vote.value - median) * total > kFarthestVote * deviations) continue;
    sum += vote.weight * (vote.value - median);
    kept += vote.weight;
  }
  return median + sum / kept;
}

void CollectVotes(std::span<const WeightedDay> days, size_t bin, std::vector<Vote>& votes) {
  votes.clear();
  for (const WeightedDay& day : days) {
    if (!std::isnan(day.means[bin])) votes.push_back({day.means[bin], day.weight});
  }
}

// Over the bins that `other` has. NaN if it has none.
template <class Other>
double MeanSquare(const Curve& curve, const Other& other) {
  double sum = 0;
  double count = 0;
  for (size_t bin = 0; bin < curve.size(); ++bin) {
    if (std::isnan(other[bin])) continue;
    sum += (other[bin] - curve[bin]) * (other[bin] - curve[bin]);
    ++count;
  }
  return count > 0 ? sum / count : NAN;
}

// Draws a line across each run of unknown bins. Each side first keeps its slope for one bin, though not past
// `zero`: a sensor that falls silent as it fades is then near nothing.
Curve Bridged(const Curve& known, double zero) {
  const size_t bins = known.size();
  const auto beyond = [&](size_t edge, size_t inner, size_t gap) {
    const double value = known[edge % bins];
    const double next = 2 * value - known[inner % bins];
    if (gap == 1 || std::isnan(next)) return value;
    return value >= zero ? std::max(next, zero) : std::min(next, zero);
  };
  Curve curve = known;
  for (size_t edge = 0; edge < bins; ++edge) {
    if (std::isnan(known[edge])) continue;
    size_t gap = 0;
    while (std::isnan(known[(edge + gap + 1) % bins])) ++gap;
    for (size_t i = 0; i < gap; ++i) {
      curve[(edge + 1 + i) % bins] = std::lerp(beyond(edge, edge + bins - 1, gap),
                                               beyond(edge + gap + 1, edge + gap + 2, gap), (i + 0.5) / gap);
    }
  }
  return curve;
}

Curve CommonCurve(std::span<const WeightedDay> days, size_t bins, double zero) {
  Curve curve(bins, NAN);
  std::vector<Vote> votes;
  for (size_t bin = 0; bin < bins; ++bin) {
    CollectVotes(days, bin, votes);
    if (!votes.empty()) curve[bin] = RobustMean(votes);
  }
  return Bridged(curve, zero);
}

// The mean square by which the median day differs from the curve.
double NoiseAbout(const Curve& curve, std::span<const WeightedDay> days) {
  std::vector<Vote> votes;
  for (const WeightedDay& day : days) {
    if (const double square = MeanSquare(curve, day.means); !std::isnan(square))
      votes.push_back({square, day.weight});
  }
  return votes.empty() ? 0 : WeightedMedian(votes);
}

// The curve of some of the days, newest first, in the bins that `fewest` of them have.
Curve Refined(const Curve& parent, std::span<const WeightedDay> days, size_t fewest, double noise) {
  Curve curve = parent;
  std::vector<Vote> votes;
  for (size_t bin = 0; bin < curve.size(); ++bin) {
    CollectVotes(days, bin, votes);
    if (votes.size() < fewest) continue;
    // The level above breaks a tie between two.
    if (votes.size() > 1) votes.push_back({parent[bin], votes[1].weight});
    curve[bin] = RobustMean(votes);
  }
  double total = 0;
  double squares = 0;
  for (const WeightedDay& day : days) {
    total += day.weight;
    squares += day.weight * day.weight;
  }
  const double difference = MeanSquare(parent, curve);
  if (!(difference > 0)) return parent;
  const double share = std::max(1 - kNoiseShare * noise * squares / (total * total) / difference, 0.0);
  for (size_t bin = 0; bin < curve.size(); ++bin) curve[bin] = std::lerp(parent[bin], curve[bin], share);
  return curve;
}

// What the latest few of the days, newest first, have in common beyond their curves: the median difference in
// each bin where all differ the same way. It counts as far as it exceeds their scatter about it. Nothing if
// it does not.
std::optional<Curve> LatestChange(std::span<const WeightedDay> days, std::span<const Curve> curves) {
  Curve change(curves[0].size());
  double squares = 0;
  double scatter = 0;
  std::vector<double> differences;
  for (size_t bin = 0; bin < change.size(); ++bin) {
    differences.clear();
    for (auto day = days.begin(); day != days.end() && differences.size() < kDaysToChange; ++day) {
      if (!std::isnan(day->means[bin])) differences.push_back(day->means[bin] - curves[day->kind][bin]);
    }
    if (differences.size() < kDaysToChange) continue;
    std::ranges::sort(differences);
    if (differences.front() * differences.back() > 0) change[bin] = differences[kDaysToChange / 2];
    squares += change[bin] * change[bin];
    for (const double each : differences) scatter += std::pow(each - change[bin], 2) / kDaysToChange;
  }
  if (squares <= scatter) return std::nullopt;
  for (double& each : change) each *= 1 - scatter / squares;
  return change;
}

// A flat curve at the median of the change, if any.
Curve LevelOf(std::optional<Curve> change, size_t bins) {
  if (change) std::ranges::sort(*change);
  Curve level(bins, change ? (*change)[bins / 2] : 0);
  return level;
}

// The mean distance of the days from their curves, before or after the latest change, whichever is nearer.
// Its weight is the number of days.
std::vector<Vote> Deviations(std::span<const WeightedDay> days, std::span<const Curve> curves,
                             std::span<const Curve> changes) {
  std::vector<Vote> deviations(curves[0].size());
  std::vector<Vote> votes;
  for (size_t bin = 0; bin < deviations.size(); ++bin) {
    votes.clear();
    for (const WeightedDay& day : days) {
      const double before = day.means[bin] - curves[day.kind][bin];
      const double after = before - changes[IsDayOff(day.kind) ? 1 : 0][bin];
      if (!std::isnan(before)) votes.push_back({std::min(std::abs(before), std::abs(after)), day.weight});
    }
    if (std::ssize(votes) < kFewestForHabit) continue;
    if (votes.size() >= kFewestToDropOne) votes.erase(std::ranges::max_element(votes, {}, &Vote::value));
    double total = 0;
    for (const Vote& vote : votes) {
      deviations[bin].value += vote.weight * vote.value;
      total += vote.weight;
    }
    deviations[bin] = {deviations[bin].value / total, static_cast<double>(votes.size())};
  }
  return deviations;
}

// Pools each bin with its two neighbours, and with `presumed`. Deviations count in units of `average`.
Curve ScalesOf(std::span<const Vote> deviations, double average, const Curve& presumed,
               double presumed_days) {
  const size_t bins = deviations.size();
  Curve scales = presumed;
  for (size_t bin = 0; bin < bins && average > 0; ++bin) {
    double near = 0;
    double days = 0;
    for (const size_t other : {bin + bins - 1, bin, bin, bin + 1}) {
      const Vote& vote = deviations[other % bins];
      near += vote.weight * vote.value / 4;
      days += vote.weight / 4;
    }
    scales[bin] = (near / average + presumed_days * presumed[bin]) / (days + presumed_days);
  }
  return scales;
}

double Average(std::span<const Vote> votes) {
  double sum = 0;
  double total = 0;
  for (const Vote& vote : votes) {
    sum += vote.weight * vote.value;
    total += vote.weight;
  }
  return total > 0 ? sum / total : 0;
}

bool IsUsuallySilent(std::span<const WeightedDay> days, size_t bin) {
  int count = 0;
  double balance = 0;
  for (const WeightedDay& day : days) {
    if (bin < day.watched_from || bin >= day.watched_to) continue;
    count += std::isnan(day.means[bin]) ? 1 : 0;
    balance += std::isnan(day.means[bin]) ? day.weight : -day.weight;
  }
  return count >= kFewestForHabit && balance > 0;
}

// Newest first.
std::vector<WeightedDay> WeightedDays(std::span<const DayRecord::Day> days, const CivilCalendar& civil) {
  const auto is_reading = [](float mean) { return !std::isnan(mean); };
  std::vector<WeightedDay> weighted;
  double weight = 1;
  for (size_t i = days.size(); i-- > 0; weight *= kWeightOfDayBefore) {
    const auto& [date, means] = days[i];
    WeightedDay& day =
        weighted.emplace_back(WeightedDay{means, weight, KindOfDay(date, civil), 0, means.size()});
    if (i == 0 || days[i - 1].date != date - 1)
      day.watched_from = std::ranges::find_if(means, is_reading) - means.begin();
    if (i + 1 == days.size() || days[i + 1].date != date + 1)
      day.watched_to = means.rend() - std::find_if(means.rbegin(), means.rend(), is_reading);
  }
  return weighted;
}

// Shorter silences are only a sensor that is slower than the step.
void DropShortSilences(std::span<uint8_t> silent) {
  const size_t bins = silent.size();
  for (size_t before = 0; before < bins; ++before) {
    if (silent[before] != 0) continue;
    size_t run = 0;
    while (silent[(before + run + 1) % bins] != 0) ++run;
    if (run * kHoursOfDay >= kLeastSilentHours * bins) continue;
    for (; run > 0; --run) silent[(before + run) % bins] = 0;
  }
}

bool SeemsNatural(const Curve& working, const Curve& off) {
  const auto [low, high] = std::ranges::minmax(working);
  const size_t hour = std::max<size_t>(working.size() / kHoursOfDay, 1);
  for (size_t bin = 0; bin < working.size(); ++bin) {
    if (std::abs(working[(bin + hour) % working.size()] - working[bin]) > kLeastSwitch * (high - low))
      return false;
  }
  return std::sqrt(MeanSquare(working, off)) < kLeastWeekend * (high - low);
}

}  // namespace

WeekProfile::WeekProfile(const DayRecord& record, const CivilCalendar& civil)
    : lowest_(kLargestBinMean), highest_(-kLargestBinMean) {
  const std::vector<WeightedDay> all = WeightedDays(record.days(), civil);
  std::vector<WeightedDay> by_class[2];
  std::vector<WeightedDay> by_kind[kKindsOfDay];
  for (const WeightedDay& day : all) {
    by_class[IsDayOff(day.kind) ? 1 : 0].push_back(day);
    by_kind[day.kind].push_back(day);
    for (const float mean : day.means) {
      if (std::isnan(mean)) continue;
      informed_[IsDayOff(day.kind) ? 1 : 0] = 1;
      lowest_ = std::min(lowest_, mean);
      highest_ = std::max(highest_, mean);
    }
  }

  const Curve common = CommonCurve(all, record.bins(), -record.pivot());
  const double noise = NoiseAbout(common, all);
  const Curve working = Refined(common, by_class[0], 1, noise);
  const Curve off = Refined(common, by_class[1], 1, noise);
  std::vector<Curve> curves;
  curves.reserve(kKindsOfDay);
  for (int kind = 0; kind < kHoliday; ++kind)
    curves.push_back(Refined(IsDayOff(kind) ? off : working, by_kind[kind], kFewestForHabit, noise));
  // Until holidays show otherwise, they are like the day that is least like a working one.
  const int restful =
      MeanSquare(working, curves[kSaturday]) > MeanSquare(working, curves[kSunday]) ? kSaturday : kSunday;
  curves.push_back(Refined(curves[restful], by_kind[kHoliday], kFewestForHabit, noise));

  means_.reserve(kKindsOfDay * common.size());
  // A new level holds on all days, and a new shape only on the days that have shown it.
  const Curve level = LevelOf(LatestChange(all, curves), common.size());
  const Curve changes[] = {LatestChange(by_class[0], curves).value_or(level),
                           LatestChange(by_class[1], curves).value_or(level)};
  for (int kind = 0; kind < kKindsOfDay; ++kind) {
    for (size_t bin = 0; bin < common.size(); ++bin)
      means_.push_back(static_cast<float>(curves[kind][bin] + changes[IsDayOff(kind) ? 1 : 0][bin]));
  }
  const std::vector<Vote> deviations = Deviations(all, curves, changes);
  const double average = Average(deviations);
  const Curve common_scales = ScalesOf(deviations, average, Curve(common.size(), 1), kFlatScaleDays);
  for (const std::vector<WeightedDay>& days : by_class) {
    const Curve scales =
        ScalesOf(Deviations(days, curves, changes), average, common_scales, kCommonScaleDays);
    scales_.insert(scales_.end(), scales.begin(), scales.end());
    for (int bin = 0; bin < record.bins(); ++bin)
      silent_.push_back(IsUsuallySilent(std::ssize(days) > kFewestForHabit ? days : all, bin) ? 1 : 0);
    DropShortSilences(std::span(silent_).last(record.bins()));
  }
  seems_natural_ = SeemsNatural(working, off);
}

WeekProfile::Course WeekProfile::On(int32_t date, const CivilCalendar& civil) const {
  const size_t bins = means_.size() / kKindsOfDay;
  const int kind = KindOfDay(date, civil);
  const size_t first = IsDayOff(kind) ? bins : 0;
  return {std::span(means_).subspan(kind * bins, bins), std::span(scales_).subspan(first, bins),
          std::span(silent_).subspan(first, bins), informed_[IsDayOff(kind) ? 1 : 0] != 0, kind == kHoliday};
}

bool WeekProfile::has_silence() const { return std::ranges::find(silent_, 1) != silent_.end(); }

bool WeekProfile::Suits(int bins) const {
  return empty() || (std::ssize(means_) == kKindsOfDay * int64_t{bins} &&
                     std::ssize(scales_) == 2 * int64_t{bins} && silent_.size() == scales_.size());
}

void WeekProfile::Transfer(Archive& archive) {
  archive(1, means_)(2, scales_)(3, silent_)(4, lowest_)(5, highest_)(6, seems_natural_)(7, informed_);
  constexpr float kScaleRange = 1e6;  // Derived: far beyond what the pooling allows.
  archive.Require(
      std::ranges::all_of(means_, [](float mean) { return std::isfinite(mean); }) &&
          std::ranges::all_of(scales_,
                              [](float scale) { return scale > 1 / kScaleRange && scale < kScaleRange; }) &&
          std::isfinite(lowest_) && std::isfinite(highest_),
      "the calendar's profile is out of range");
}

}  // namespace takens
