#include "table/table_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "table/table_body.h"
#include "text/ascii.h"

namespace takens {
namespace {

constexpr size_t kHeadBytes = 4 * kLongestRowBytes;

}  // namespace

TableParser::TableParser(TableOptions options) : options_(std::move(options)) {}
TableParser::~TableParser() = default;

void TableParser::Feed(std::string_view bytes) {
  if (!body_) {
    const std::string_view part = bytes.substr(0, kHeadBytes - head_.size());
    head_ += part;
    bytes.remove_prefix(part.size());
    if (head_.size() < kHeadBytes) return;
    Start();
    if (!body_) throw TableError(fmt::format("no row of numbers in the first {} KiB", kHeadBytes / 1024));
  }
  body_->splitter().Feed(bytes);
}

void TableParser::Start() {
  if (head_.substr(0, 16).find('\0') != std::string::npos) {
    throw TableError("this is not UTF-8 text; unpack it, or save it as CSV in UTF-8");
  }
  std::optional<TableLayout> layout = FindLayout(ReadHead(head_, options_), options_);
  if (!layout) return;
  body_ = std::make_unique<TableBody>(std::move(*layout), options_);
  body_->splitter().Feed(std::exchange(head_, {}));
}

Recording TableParser::TakeReady(bool paused) {
  const std::string_view lines = std::string_view(head_).substr(0, head_.find_last_of("\r\n") + 1);
  const bool within_quotes = std::ranges::count(lines, '"') % 2 != 0;
  if (!body_ && (paused || !within_quotes)) Start();
  if (!body_ || body_->NewestFirst() || (!paused && body_->InDoubt())) return {};
  return body_->Take();
}

Recording TableParser::Finish() {
  if (!body_) {
    const bool empty = Trim(head_).empty();
    head_ += '\n';
    Start();
    if (!body_) throw TableError(empty ? "it is empty" : "it has no row of numbers");
  }
  body_->splitter().Finish();
  Recording series = body_->Take();
  if (!body_->found_number()) throw TableError(fmt::format("every reading is missing in {}", Describe()));
  SortByTime(series);
  return series;
}

std::string TableParser::Describe() const { return body_ ? body_->Describe() : ""; }

}  // namespace takens
