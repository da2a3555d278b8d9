#include "table/row_splitter.h"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "table/table.h"
#include "text/ascii.h"
#include "text/number.h"

namespace takens {

RowSplitter::RowSplitter(char separator, std::function<void(const RowView&)> on_row)
    : separator_(separator), on_row_(std::move(on_row)), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), separator);
  csv_set_blk_size(parser_.get(), 16384);
}

RowSplitter::~RowSplitter() { csv_free(parser_.get()); }

void RowSplitter::Feed(std::string_view bytes) {
  while (!bytes.empty()) {
    if (std::exchange(after_return_, false) && Consume(bytes, "\n")) continue;
    std::string_view line = ConsumeWhile(bytes, [](char c) { return c != '\n' && c != '\r'; });
    if (partial_line_.size() + line.size() > kLongestRowBytes) {
      throw TableError(
          fmt::format("line {} is longer than the limit of {} KiB", line_ + 1, kLongestRowBytes / 1024));
    }
    if (bytes.empty() || !partial_line_.empty()) line = partial_line_.append(line);
    if (bytes.empty()) return;
    after_return_ = bytes.front() == '\r';
    bytes.remove_prefix(1);
    SplitLine(line);
    partial_line_.clear();
  }
}

void RowSplitter::Finish() {
  if (!partial_line_.empty()) Feed("\n");
  if (row_open_) RefuseOpenQuote();
}

void RowSplitter::SplitLine(std::string_view line) {
  ++line_;
  bool comment = false;
  if (!row_open_) {
    Consume(line, "\ufeff");  // Joined files have a byte-order mark at each join.
    // A logger that loses power leaves zero bytes, and DOS ends a file with control-Z.
    ConsumeWhile(line, [](char c) { return c == '\0' || c == '\x1a'; });
    if (Trim(line).empty() || line.starts_with("```")) return;
    comment = line.front() == '#' && !MeansMissing(line.substr(0, line.find(separator_)));
    row_line_ = line_;
    row_bytes_ = 0;
  }
  std::string blanked;
  if (separator_ == ' ' && line.find('\t') != std::string_view::npos) {
    blanked = line;
    std::ranges::replace(blanked, '\t', ' ');
    line = blanked;
  }
  // Quotes may be untidy within a line. Across lines they must be exact, or a stray one would swallow rows.
  csv_set_opts(parser_.get(), row_open_ ? CSV_STRICT : 0);
  row_open_ = true;
  row_bytes_ += line.size() + 1;
  if (row_bytes_ > kLongestRowBytes + 1 ||
      csv_parse(parser_.get(), line.data(), line.size(), OnCell, OnRowEnd, this) != line.size()) {
    RefuseOpenQuote();
  }
  csv_parse(parser_.get(), "\n", 1, OnCell, OnRowEnd, this);
  if (comment && row_open_) csv_fini(parser_.get(), OnCell, OnRowEnd, this);
  if (!row_open_) EmitRow(comment);
}

void RowSplitter::EmitRow(bool comment) {
  cells_.clear();
  size_t begin = 0;
  for (const size_t end : cell_ends_) {
    const std::string_view cell = Trim(std::string_view(row_text_).substr(begin, end - begin));
    if (separator_ != ' ' || !cell.empty()) cells_.push_back(cell);
    begin = end;
  }
  // A lone "" is how pandas writes a missing value in a single column.
  if (cells_.size() == 1 || !std::ranges::all_of(cells_, &std::string_view::empty))
    on_row_({cells_, row_line_, comment});
  row_text_.clear();
  cell_ends_.clear();
}

void RowSplitter::RefuseOpenQuote() const {
  throw TableError(fmt::format("line {} opens a quote that it does not close", row_line_));
}

void RowSplitter::OnCell(void* text, size_t size, void* self) {
  auto& splitter = *static_cast<RowSplitter*>(self);
  splitter.row_text_.append(static_cast<const char*>(text), size);
  splitter.cell_ends_.push_back(splitter.row_text_.size());
}

void RowSplitter::OnRowEnd(int /*terminator*/, void* self) {
  static_cast<RowSplitter*>(self)->row_open_ = false;
}

}  // namespace takens
