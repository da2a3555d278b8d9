#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/table_layout.h"

namespace takens {

// Gathers a column of numbers. What 1,234 means is settled only once the cells around it have been seen.
class ValueColumn {
 public:
  ValueColumn(const TableLayout& layout, const TableOptions& options);

  // Throws TableError, and adds nothing, if the cell is neither a number nor missing.
  void Add(std::string_view cell);
  void RemoveLast();
  // Whether Take would refuse the numbers as they stand.
  bool InDoubt() const;
  std::vector<double> Take();

 private:
  struct Mark {
    bool in_column = false;        // The column has shown it to be the decimal mark,
    bool in_table = false;         // or some other column has.
    std::vector<size_t> doubtful;  // Values that it would make 1000 times larger by grouping thousands.
    double largest = 0;            // Of those.
    std::string example;
  };
  enum class Meaning : uint8_t { kDecimals, kThousands, kUnknown };

  Mark& mark(char symbol) { return symbol == '.' ? point_ : comma_; }
  const Mark& mark(char symbol) const { return symbol == '.' ? point_ : comma_; }
  Meaning MeaningOf(char symbol) const;

  char separator_;
  std::optional<char> stated_mark_;
  std::vector<std::string> missing_texts_;
  std::vector<double> missing_values_;
  Mark point_;
  Mark comma_;
  bool whole_hundreds_ = false;  // A value like 987 makes 1,012 look like its neighbour.
  std::vector<double> values_;
};

}  // namespace takens
