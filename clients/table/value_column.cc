#include "table/value_column.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "table/local_number.h"
#include "text/ascii.h"
#include "text/number.h"
#include "text/printable.h"

namespace takens {
namespace {

constexpr double kNoReading = std::numeric_limits<double>::quiet_NaN();

}  // namespace

ValueColumn::ValueColumn(const TableLayout& layout, const TableOptions& options)
    : separator_(layout.separator), stated_mark_(options.decimal_mark), missing_texts_(options.missing) {
  for (const std::string& code : missing_texts_) {
    if (const auto number = ParseLocalNumber(code)) missing_values_.push_back(number->value);
  }
  for (const TableColumn& column : layout.columns) {
    for (const std::string& cell : column.examples) {
      const auto number = ParseLocalNumber(cell);
      if (number && number->mark != 0 && !number->doubtful) mark(number->mark).in_table = true;
    }
  }
}

void ValueColumn::Add(std::string_view cell) {
  const bool listed =
      std::ranges::any_of(missing_texts_, [cell](auto& code) { return EqualIgnoringCase(code, cell); });
  const std::optional<LocalNumber> number = listed ? std::nullopt : ParseLocalNumber(cell);
  if (!number) {
    if (!listed && !MeansMissing(cell)) {
      const std::string fix = std::ranges::any_of(cell, IsDigit)
                                  ? "leave only the number in the cell"
                                  : "if it means no reading, add --missing " + Quoted(cell);
      throw TableError(fmt::format("{} is not a number; {}", Quoted(cell), fix));
    }
    values_.push_back(kNoReading);
    return;
  }
  if (number->doubtful) {
    Mark& seen = mark(number->mark);
    if (seen.doubtful.empty()) seen.example = cell;
    seen.doubtful.push_back(values_.size());
    seen.largest = std::max(seen.largest, std::abs(number->value));
  } else if (number->mark != 0) {
    if (number->mark != stated_mark_.value_or(number->mark)) {
      throw TableError(fmt::format("{} does not fit --decimal {}", Quoted(cell), *stated_mark_));
    }
    mark(number->mark).in_column = true;
  } else if (std::abs(number->value) >= 100 && std::abs(number->value) < 1000) {
    whole_hundreds_ = true;
  }
  values_.push_back(number->value);
}

void ValueColumn::RemoveLast() {
  values_.pop_back();
  for (Mark* seen : {&point_, &comma_}) {
    if (!seen->doubtful.empty() && seen->doubtful.back() == values_.size()) seen->doubtful.pop_back();
  }
}

ValueColumn::Meaning ValueColumn::MeaningOf(char symbol) const {
  if (stated_mark_) return symbol == *stated_mark_ ? Meaning::kDecimals : Meaning::kThousands;
  const Mark& own = mark(symbol);
  const Mark& other = mark(OtherDecimalMark(symbol));
  if (own.in_column && other.in_column) return Meaning::kUnknown;
  if (own.in_column || other.in_column) return own.in_column ? Meaning::kDecimals : Meaning::kThousands;
  if (!other.doubtful.empty() || (other.in_table && !own.in_table)) return Meaning::kUnknown;
  // Semicolons separate where the comma is taken for decimals.
  const bool like_thousands = whole_hundreds_ && own.largest < 100;
  const bool customary = separator_ == ';' ? !like_thousands : symbol == '.';
  return own.in_table || customary ? Meaning::kDecimals : Meaning::kUnknown;
}

bool ValueColumn::InDoubt() const {
  return std::ranges::any_of(std::string_view(",."), [this](char symbol) {
    return !mark(symbol).doubtful.empty() && MeaningOf(symbol) == Meaning::kUnknown;
  });
}

std::vector<double> ValueColumn::Take() {
  for (const char symbol : {',', '.'}) {
    Mark& seen = mark(symbol);
    if (seen.doubtful.empty()) continue;
    const Meaning meaning = MeaningOf(symbol);
    if (meaning == Meaning::kUnknown) {
      throw TableError(
          fmt::format("the '{}' in {} could mark decimals or thousands; give the decimal mark with --decimal "
                      ", or --decimal .",
                      symbol, Quoted(seen.example)));
    }
    if (meaning == Meaning::kThousands) {
      for (const size_t i : seen.doubtful) values_[i] = std::round(1000 * values_[i]);
    }
    // Later rows of a pipe are read as these were.
    mark(meaning == Meaning::kDecimals ? symbol : OtherDecimalMark(symbol)).in_column = true;
    seen.doubtful.clear();
  }
  for (double& value : values_) {
    if (!std::isfinite(value) || std::ranges::find(missing_values_, value) != missing_values_.end())
      value = kNoReading;
  }
  return std::exchange(values_, {});
}

}  // namespace takens
