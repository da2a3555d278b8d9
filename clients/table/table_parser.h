#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "table/table.h"

namespace takens {

class TableBody;

// Reads one column of a table as people save it, from chunks of any size. docs/files.md has the rules.
// Every method may throw TableError or std::invalid_argument, after which the parser is spent.
class TableParser {
 public:
  explicit TableParser(TableOptions options);
  ~TableParser();

  void Feed(std::string_view bytes);
  // For a live pipe: the whole rows fed so far, in their order. Rows are held back while they run newest
  // first, and while they are ambiguous, unless `paused` says that no more are about to come.
  Recording TakeReady(bool paused);
  // The rows not yet taken, oldest first.
  Recording Finish();

  // Such as: column 2 "temp", with times from column 1. Empty until a row of data has been fed.
  std::string Describe() const;

 private:
  void Start();

  TableOptions options_;
  std::string head_;  // The input, until it has shown its layout.
  std::unique_ptr<TableBody> body_;
};

}  // namespace takens
