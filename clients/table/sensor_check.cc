#include "table/sensor_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "table/column_search.h"
#include "text/printable.h"

namespace takens {

SensorCheck::SensorCheck(const TableLayout& layout, const ColumnChoice& choice, const TableOptions& options)
    : layout_(layout), on_doubt_(options.on_doubt) {
  for (size_t c = 0; c < layout.columns.size() && !options.one_sensor; ++c) {
    const TableColumn& column = layout.columns[c];
    const bool time = std::ranges::count(choice.time, c) > 0 || column.kind == CellKind::kDate ||
                      column.kind == CellKind::kTimeOfDay;
    const bool words = column.kind == CellKind::kText || column.kind == CellKind::kOddDate;
    if (c != choice.value && !time) candidates_.push_back({c, LabelSeries(column.name, !words)});
  }
}

void SensorCheck::Note(std::span<const std::string_view> cells) {
  for (auto& [column, labels] : candidates_) {
    if (labels.is_followed()) labels.Add(column < cells.size() ? cells[column] : "");
  }
}

void SensorCheck::Check(std::span<const ClockReading> times, std::span<const double> values) {
  constexpr size_t kMostHeldRows = 1 << 16;  // A pipe may never end.
  if (candidates_.empty()) return;
  for (const ClockReading time : times) times_.push_back(static_cast<double>(time.ns));
  values_.insert(values_.end(), values.begin(), values.end());
  // A pipe's rows are judged again whenever they have grown by an eighth, which keeps the cost linear.
  if (8 * (values_.size() - judged_rows_) >= judged_rows_) Judge();
  if (judged_rows_ < kMostHeldRows) return;
  for (Candidate& candidate : candidates_) candidate.labels.Clear();
  times_ = values_ = std::vector<double>();
  judged_rows_ = 0;
}

void SensorCheck::Judge() {
  judged_rows_ = values_.size();
  const Candidate* likeliest = nullptr;
  std::pair strongest(LabelVerdict::kOne, LabelKind::kSensor);
  for (const Candidate& candidate : candidates_) {
    const std::pair evidence(candidate.labels.Judge(times_, values_), candidate.labels.kind());
    if (evidence <= strongest) continue;
    strongest = evidence;
    likeliest = &candidate;
  }
  if (likeliest == nullptr) return;
  const bool sure = strongest.first == LabelVerdict::kSeveral;
  const std::string finding = fmt::format(
      "column {} {} rows of several sensors; choose one, as with --where {}, or give --one-sensor if they "
      "are one",
      ListColumns(layout_.columns, {likeliest->column}), sure ? "shows" : "may show",
      Quoted(fmt::format("{}={}", likeliest->column + 1, likeliest->labels.first_label())));
  if (sure) throw TableError(finding);
  if (on_doubt_) std::exchange(on_doubt_, nullptr)(finding);
}

}  // namespace takens
