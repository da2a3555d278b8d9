#include "labels/label_series.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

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
// A number that goes round more values than this is a place in some cycle, such as the hour.
constexpr size_t kMostNumbersInTurn = 8;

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

bool Alternates(const Turns& turns, LabelKind kind) {
  const bool strict = turns.changes + 1 == turns.rows;
  if (turns.returns < (strict ? kLeastStrictReturns : kLeastReturns)) return false;
  const bool steady = NearlyAll(turns.steady_returns, turns.returns);
  // A machine's modes have levels of their own too, but they last; and a label that spells the value has no
  // series of its own.
  const bool smooth = NearlyAll(turns.smooth_returns, turns.returns) && 4 * turns.changes >= turns.rows &&
                      4 * turns.moving_returns >= turns.returns;
  if (kind == LabelKind::kText) return steady || smooth;
  return kind == LabelKind::kNumber && steady && smooth && turns.labels <= kMostNumbersInTurn;
}

bool TakesTurns(const Turns& turns, LabelKind kind) {
  // A meter's last reading and its successor's first may share a time.
  if (kind == LabelKind::kSensor)
    return turns.returns > 0 || 3 * turns.ties >= std::max<size_t>(turns.rows, 1);
  return SharesTimes(turns, kind) || Alternates(turns, kind);
}

// One label's rows follow another's, and the time starts again where the label changes.
bool ComesInBlocks(const Turns& written, const Turns& sorted, LabelKind kind) {
  const bool blocks = 2 * written.rewinding_changes >= written.rewinds &&
                      written.changes <= 2 * written.rewinds && 2 * written.changes < written.rows;
  // The blocks overlap for more than the odd hour, and for a remark they do so throughout.
  const bool overlap = kind == LabelKind::kRemark ? 2 * sorted.returns >= sorted.rows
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
    if (numbers_.size() == (name_kind_ == LabelKind::kNumber ? kMostNumberLabels : kMostTextLabels)) {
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

bool LabelSeries::TellsSensorsApart(std::span<const double> times, std::span<const double> values) const {
  if (!varies() || kind() == LabelKind::kNone) return false;
  // Most long files run forwards, and there a remark, or a number that seldom changes, can show nothing.
  const size_t changes = std::transform_reduce(rows_.begin() + 1, rows_.end(), rows_.begin(), size_t{1},
                                               std::plus(), std::not_equal_to());
  const bool needs_ties = kind() == LabelKind::kRemark ||
                          (kind() == LabelKind::kNumber &&
                           4 * changes < static_cast<size_t>(std::ranges::count_if(
                                             values, [](double value) { return !std::isnan(value); })));
  if (needs_ties && std::ranges::adjacent_find(times, std::greater_equal()) == times.end()) return false;

  std::vector<LabelledReading> readings;
  readings.reserve(values.size());
  int64_t rises = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const double time = times.empty() ? static_cast<double>(i) : times[i];
    if (!readings.empty()) rises += (time > readings.back().time) - (time < readings.back().time);
    readings.push_back({time, values[i], i < opening_rows_ ? 0U : rows_[i - opening_rows_]});
  }
  if (rises < 0) std::ranges::reverse(readings);

  const Turns written = CountTurns(readings, numbers_.size());
  if (TakesTurns(written, kind())) return true;
  if (written.rewinds == 0) return false;
  std::ranges::stable_sort(readings, {}, &LabelledReading::time);
  const Turns sorted = CountTurns(readings, numbers_.size());
  // Unless the rows are in no order, or a sensor's name says so, sorting may only have mixed the rows from
  // before and after a clock's restart.
  const bool shuffled = 8 * written.rewinds >= written.rows;
  const bool named = kind() == LabelKind::kSensor && written.rewinding_changes > 0;
  return ((shuffled || named) && TakesTurns(sorted, kind())) || ComesInBlocks(written, sorted, kind());
}

}  // namespace takens
