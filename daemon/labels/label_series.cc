#include "labels/label_series.h"

#include <algorithm>
#include <cmath>

#include "labels/turns.h"
#include "text/number.h"

namespace takens {
namespace {

// With more values than these, a column is a measurement or free text, and is no longer followed.
constexpr size_t kMostNumberLabels = 64;
constexpr size_t kMostTextLabels = UINT16_MAX;
// A status that flips at random passes a test of nine returns in ten, over this many, once in 300 tries.
constexpr size_t kLeastReturns = 12;
// As unlikely, if the label changes at every row.
constexpr size_t kLeastStrictReturns = 6;
// Ties or returns on a topic. A small measurement differs at so many coarse stamps once in 10^8 tries.
constexpr size_t kLeastProofByTimes = 48;
// Labels that only name bands of the value have means, and jumps, of about three of their own steps.
constexpr double kBandRatio = 4;
// A label for the direction of the latest step makes jumps of up to about this many of its own steps.
constexpr double kTrendRatio = 1.5;
// A status lasts. A sensor's turn is seldom longer than this many rows.
constexpr size_t kLongestTurn = 4;
// Within one series, the jumps between labels are at most about as large as each label's own steps.
constexpr double kLeastSeparation = 2;

// A topic may be judged a million times a year, and chance must not split it.
double OddsAgainstChance(LabelPlace place) { return place == LabelPlace::kTopic ? 1e9 : 1e4; }

bool NearlyAll(size_t part, size_t whole) { return 10 * part >= 9 * whole; }

// The label tells apart rows of one time. Any label does so now and then where the stamps are coarser than
// the pace, but there it repeats a time of its own too.
bool SharesTimes(const Turns& turns, LabelKind kind) {
  const bool explains = NearlyAll(turns.ties, turns.ties + turns.own_ties);
  const bool throughout = turns.ties >= 2 && 3 * turns.ties >= turns.rows && 4 * turns.returns >= turns.rows;
  if (kind == LabelKind::kText)
    return throughout || (explains && std::min(turns.ties, turns.returns) >= kLeastReturns);
  // Most labels are there at most times, as the values of a measurement would not be.
  const bool complete = turns.labels * (turns.rows - turns.ties) <= 2 * turns.rows;
  return throughout && explains && complete;
}

// In one series, n returns show a separation of s about once in s^n tries.
bool ValuesKeepApart(const Turns& turns) {
  if (!(turns.jumps > kLeastSeparation * turns.own_steps)) return false;
  return std::pow(turns.jumps / turns.own_steps, turns.returns) > OddsAgainstChance(LabelPlace::kTopic);
}

bool TurnsAreShort(const Turns& turns) { return kLongestTurn * turns.changes >= 2 * turns.second_label_rows; }

// An error code or a switch's state keeps apart from the other labels too, but never moves.
bool LabelsMove(const Turns& turns) { return 4 * turns.fixed_returns <= turns.returns; }

// The values go on from their own label's more often than chance allows, by Hoeffding's bound. And they leap
// between the labels' levels, where one series would wander through them.
bool FollowsLabels(const Turns& turns, LabelPlace place) {
  const auto decided = static_cast<double>(turns.nearer_returns + turns.farther_returns);
  const double lead = 2 * static_cast<double>(turns.nearer_returns) - decided;
  return lead > std::sqrt(2 * decided * std::log(OddsAgainstChance(place))) &&
         turns.jumps > kTrendRatio * turns.own_steps &&
         turns.jumps > turns.level_spread * static_cast<double>(turns.returns);
}

// Each label is a series with a level or a course clearly its own, as bands of one series are not.
bool HasOwnSeries(const Turns& turns, LabelPlace place) {
  const auto returns = static_cast<double>(turns.returns);
  // Over n returns, chance makes the own steps s times too small less than once in s^(n/2) tries.
  const auto dwarfs_own_steps = [&](double sum, double ratio) {
    return std::pow(sum / (ratio * turns.own_steps), returns / 2) > OddsAgainstChance(place);
  };
  const bool level = turns.returns >= kLeastStrictReturns && NearlyAll(turns.nearer_returns, turns.returns) &&
                     dwarfs_own_steps(turns.level_gap * returns, kBandRatio);
  // Noise is nearer to its mean than to its latest value.
  const bool course = FollowsLabels(turns, place) && dwarfs_own_steps(turns.departures, 1);
  return (level || course) && LabelsMove(turns) && dwarfs_own_steps(turns.jumps, kBandRatio);
}

// Each label has a pace of its own.
bool Alternates(const Turns& turns, LabelPlace place) {
  const bool strict = turns.changes + 1 == turns.rows;
  if (turns.returns < (strict ? kLeastStrictReturns : kLeastReturns)) return false;
  // Gateways that relay one sensor in turn are steady too, but together they make one even series.
  return NearlyAll(turns.steady_returns, turns.returns) &&
         (place == LabelPlace::kFile || ValuesKeepApart(turns) ||
          (2 * turns.even_rows < turns.rows && turns.returns >= kLeastProofByTimes));
}

bool TakesTurns(const Turns& turns, LabelKind kind, LabelPlace place) {
  // A meter's last reading and its successor's first may share a time.
  if (kind == LabelKind::kSensor)
    return turns.returns > 0 || 3 * turns.ties >= std::max<size_t>(turns.rows, 1);
  const bool on_topic = place == LabelPlace::kTopic;
  const bool likely = kind == LabelKind::kText;
  if (SharesTimes(turns, kind) &&
      (!on_topic || likely || turns.ties >= kLeastProofByTimes || ValuesKeepApart(turns)))
    return true;
  if (kind != LabelKind::kCalendar && (TurnsAreShort(turns) || (on_topic && likely)) &&
      HasOwnSeries(turns, place))
    return true;
  return likely && Alternates(turns, place);
}

LabelVerdict JudgeTurns(const Turns& turns, LabelKind kind, LabelPlace place) {
  if (TakesTurns(turns, kind, place)) return LabelVerdict::kSeveral;
  const bool doubt = kind != LabelKind::kCalendar && TurnsAreShort(turns) && FollowsLabels(turns, place) &&
                     (kind == LabelKind::kText || LabelsMove(turns));
  return doubt ? LabelVerdict::kDoubtful : LabelVerdict::kOne;
}

// One label's rows follow another's, and the time starts again where the label changes.
bool ComesInBlocks(const Turns& written, const Turns& sorted, LabelKind kind) {
  const bool blocks = 2 * written.rewinding_changes >= written.rewinds &&
                      written.changes <= 2 * written.rewinds && 2 * written.changes < written.rows;
  // The blocks overlap for more than the odd hour, and for a remark they do so throughout.
  const bool overlap = kind <= LabelKind::kRemark ? 2 * sorted.returns >= sorted.rows
                                                  : 10 * sorted.returns >= sorted.second_label_rows;
  return blocks && overlap && sorted.returns >= 2 && sorted.changes >= 2 * written.changes;
}

}  // namespace

void LabelSeries::Add(std::string_view label) {
  if (!is_followed()) return;
  if (!label.empty() && label != label_) Change(label);
  if (numbers_.size() > 1) {
    rows_.push_back(number_);
  } else {
    ++opening_rows_;
  }
}

void LabelSeries::Change(std::string_view label) {
  auto found = numbers_.find(label);
  if (found == numbers_.end()) {
    if (MeansMissing(label)) return;
    if (numbers_.empty()) first_label_ = label;
    if (numbers_.size() ==
        (holds_numbers_ && name_kind_ < LabelKind::kText ? kMostNumberLabels : kMostTextLabels)) {
      Clear();
      name_kind_ = LabelKind::kNone;
      return;
    }
    found = numbers_.emplace(label, numbers_.size()).first;
    labels_kind_ = name_kind_ == LabelKind::kSensor ? name_kind_ : std::max(labels_kind_, KindOfLabel(label));
  }
  label_ = label;
  number_ = found->second;
}

void LabelSeries::Clear() {
  label_.clear();
  numbers_.clear();
  opening_rows_ = 0;
  rows_ = {};
}

LabelVerdict LabelSeries::Judge(std::span<const double> times, std::span<const double> values) const {
  if (!varies() || kind() == LabelKind::kNone) return LabelVerdict::kOne;

  std::vector<LabelledReading> readings;
  readings.reserve(values.size());
  int64_t rises = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    const double time = times.empty() ? static_cast<double>(i) : times[i];
    if (!readings.empty()) rises += (time > readings.back().time) - (time < readings.back().time);
    readings.push_back({time, values[i], i < opening_rows_ ? 0U : rows_[i - opening_rows_]});
  }
  if (rises < 0) std::ranges::reverse(readings);

  const Turns written = CountTurns(readings, numbers_.size());
  const LabelVerdict verdict = JudgeTurns(written, kind(), place_);
  if (verdict == LabelVerdict::kSeveral || written.rewinds == 0 || kind() == LabelKind::kCounter)
    return verdict;
  std::ranges::stable_sort(readings, {}, &LabelledReading::time);
  const Turns sorted = CountTurns(readings, numbers_.size());
  // Unless the rows are in no order, or a sensor's name says so, sorting may only have mixed the rows from
  // before and after a clock's restart.
  const bool shuffled = 8 * written.rewinds >= written.rows;
  const bool named = kind() == LabelKind::kSensor && written.rewinding_changes > 0;
  if (ComesInBlocks(written, sorted, kind())) return LabelVerdict::kSeveral;
  return shuffled || named ? std::max(verdict, JudgeTurns(sorted, kind(), place_)) : verdict;
}

}  // namespace takens
