#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace takens::cli {

// Lines and shaded bands in a grid of characters. Braille gives each character two by four dots.
class Chart {
 public:
  // It shows x from 0 to `last_x`, and y from `low` to `high`; whatever lies outside is cut off.
  Chart(int columns, int rows, double last_x, double low, double high);

  // Point i is at x = first_x + i. Colours are of the terminal's 256, and a later one covers an earlier.
  void Line(double first_x, std::span<const double> values, uint8_t colour);
  void Band(double first_x, std::span<const double> lower, std::span<const double> upper, uint8_t colour);
  void VerticalRule(double x, uint8_t colour);

  // With the escape codes for its colours.
  std::string Row(int row) const;
  int RowOf(double y) const;

 private:
  struct Cell {
    uint8_t dots = 0;
    int ink = -1;
    int paper = -1;
  };

  int DotColumn(double x) const;
  int DotRow(double y) const;
  // The value under a column of dots, between the two points around it.
  double ValueAt(int dot_column, double first_x, std::span<const double> values) const;
  void Dot(int dot_column, int dot_row, uint8_t colour);

  int columns_;
  int rows_;
  double dots_per_x_;
  double low_;
  double high_;
  std::vector<Cell> cells_;
};

}  // namespace takens::cli
