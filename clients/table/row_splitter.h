#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;  // NOLINT(readability-identifier-naming)

namespace takens {

inline constexpr size_t kLongestRowBytes = size_t{256} * 1024;
inline constexpr char kNoSeparator = '\x1f';  // ASCII's unit separator, which no logger writes.

struct RowView {
  std::span<const std::string_view> cells;  // Trimmed, and valid only during the call.
  int64_t line = 0;                         // Where the row starts, from 1.
  bool comment = false;                     // It starts with '#'.
};

// Cuts text into rows with libcsv, however the text is chunked. Blank rows are left out.
class RowSplitter {
 public:
  // A `separator` of ' ' is any run of blanks.
  RowSplitter(char separator, std::function<void(const RowView&)> on_row);
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;
  ~RowSplitter();

  // Both throw TableError if a quote is left open or a row is too long.
  void Feed(std::string_view bytes);
  void Finish();

 private:
  void SplitLine(std::string_view line);
  void EmitRow(bool comment);
  [[noreturn]] void RefuseOpenQuote() const;
  static void OnCell(void* text, size_t size, void* self);
  static void OnRowEnd(int terminator, void* self);

  char separator_;
  std::function<void(const RowView&)> on_row_;
  std::unique_ptr<csv_parser> parser_;
  std::string partial_line_;
  bool after_return_ = false;
  int64_t line_ = 0;
  int64_t row_line_ = 0;
  size_t row_bytes_ = 0;
  bool row_open_ = false;
  std::string row_text_;
  std::vector<size_t> cell_ends_;
  std::vector<std::string_view> cells_;
};

}  // namespace takens
