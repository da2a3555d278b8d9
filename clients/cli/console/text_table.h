#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace takens::cli {

// Lines up rows of cells. Cells are made printable.
class TextTable {
 public:
  // `alignments` has '<' or '>' for each column; the last of them serves for any further ones.
  explicit TextTable(std::string alignments) : alignments_(std::move(alignments)) {}

  void Add(std::vector<std::string> cells);
  // The rows added since the last call. Columns never narrow, so that rows printed one by one line up.
  std::string Take(std::string_view indent = "");

 private:
  std::string alignments_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace takens::cli
