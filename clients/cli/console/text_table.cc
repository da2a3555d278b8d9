#include "console/text_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/printable.h"

namespace takens::cli {
namespace {

// fmt knows how wide each character shows, and tells it through the padding that it adds.
size_t ShownWidth(std::string_view text) {
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

}  // namespace

void TextTable::Add(std::vector<std::string> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (size_t c = 0; c < cells.size(); ++c) {
    cells[c] = Printable(cells[c]);
    widths_[c] = std::max(widths_[c], ShownWidth(cells[c]));
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::Take(std::string_view indent) {
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line(indent);
    for (size_t c = 0; c < row.size(); ++c) {
      const bool left = alignments_[std::min(c, alignments_.size() - 1)] == '<';
      line +=
          left ? fmt::format("{:<{}}  ", row[c], widths_[c]) : fmt::format("{:>{}}  ", row[c], widths_[c]);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  rows_.clear();
  return text;
}

}  // namespace takens::cli
