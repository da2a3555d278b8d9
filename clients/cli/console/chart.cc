#include "console/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace takens::cli {

Chart::Chart(int columns, int rows, double last_x, double low, double high)
    : columns_(columns),
      rows_(rows),
      dots_per_x_((2 * columns - 1) / last_x),
      low_(low),
      high_(high),
      cells_(static_cast<size_t>(columns) * rows) {}

int Chart::DotColumn(double x) const { return static_cast<int>(std::lround(x * dots_per_x_)); }

int Chart::DotRow(double y) const {
  return static_cast<int>(
      std::lround(std::clamp((high_ - y) / (high_ - low_) * (4 * rows_ - 1), -1.0, 4.0 * rows_)));
}

int Chart::RowOf(double y) const { return std::clamp(DotRow(y) / 4, 0, rows_ - 1); }

double Chart::ValueAt(int dot_column, double first_x, std::span<const double> values) const {
  const double place =
      std::clamp(dot_column / dots_per_x_ - first_x, 0.0, static_cast<double>(values.size() - 1));
  const auto before = static_cast<size_t>(place);
  return std::lerp(values[before], values[std::min(before + 1, values.size() - 1)],
                   place - std::floor(place));
}

void Chart::Dot(int dot_column, int dot_row, uint8_t colour) {
  constexpr uint8_t kBits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
  if (dot_column < 0 || dot_column >= 2 * columns_ || dot_row < 0 || dot_row >= 4 * rows_) return;
  Cell& cell = cells_[dot_row / 4 * columns_ + dot_column / 2];
  // A character has one colour, which would lend itself to the dots of another line.
  if (cell.ink != colour) cell.dots = 0;
  cell.dots |= kBits[dot_row % 4][dot_column % 2];
  cell.ink = colour;
}

void Chart::Line(double first_x, std::span<const double> values, uint8_t colour) {
  if (values.empty()) return;
  int last_row = DotRow(values[0]);
  for (int column = DotColumn(first_x); column <= DotColumn(first_x + values.size() - 1); ++column) {
    const int row = DotRow(ValueAt(column, first_x, values));
    for (int between = std::min(row, last_row + 1); between <= std::max(row, last_row - 1); ++between)
      Dot(column, between, colour);
    last_row = row;
  }
}

void Chart::Band(double first_x, std::span<const double> lower, std::span<const double> upper,
                 uint8_t colour) {
  if (lower.empty() || upper.empty()) return;
  const int last_column = std::min(DotColumn(first_x + lower.size() - 1), 2 * columns_ - 1);
  for (int column = std::max(DotColumn(first_x), 0); column <= last_column; ++column) {
    for (int row = RowOf(ValueAt(column, first_x, upper)); row <= RowOf(ValueAt(column, first_x, lower));
         ++row) {
      cells_[row * columns_ + column / 2].paper = colour;
    }
  }
}

void Chart::VerticalRule(double x, uint8_t colour) {
  for (int row = 0; row < 4 * rows_; row += 2) Dot(DotColumn(x), row, colour);
}

std::string Chart::Row(int row) const {
  std::string text;
  Cell style;
  for (const Cell& cell : std::span(cells_).subspan(static_cast<size_t>(row) * columns_, columns_)) {
    if (cell.paper != style.paper)
      text += cell.paper < 0 ? "\x1b[49m" : fmt::format("\x1b[48;5;{}m", cell.paper);
    if (cell.ink != style.ink && cell.dots != 0) text += fmt::format("\x1b[38;5;{}m", style.ink = cell.ink);
    style.paper = cell.paper;
    // U+2800 plus the dots, in UTF-8.
    text += cell.dots == 0 ? std::string(" ")
                           : std::string{'\xe2', static_cast<char>(0xa0 | cell.dots >> 6),
                                         static_cast<char>(0x80 | (cell.dots & 0x3f))};
  }
  return text + "\x1b[0m";
}

}  // namespace takens::cli
