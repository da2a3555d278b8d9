#pragma once

#include <optional>
#include <string>

#include "table/table_parser.h"

namespace takens {

// A table in a file, a pipe or, for the path "-", standard input. Errors name the file.
class TableFile {
 public:
  TableFile(const std::string& path, TableOptions options);
  TableFile(const TableFile&) = delete;
  TableFile& operator=(const TableFile&) = delete;
  ~TableFile();

  // Whether `path` is a pipe or a device, whose rows may still be on their way.
  static bool IsLive(const std::string& path);

  Recording ReadAll();
  // Waits for more rows, for at most a fifth of a second, so the result may hold none. Empty after the last.
  // A regular file comes in one piece.
  std::optional<Recording> ReadSome();

  std::string Describe() const { return name_ + ": " + parser_.Describe(); }

 private:
  bool Readable(int timeout_ms) const;
  bool ReadChunk();
  Recording ReadLive();

  std::string name_;
  bool live_;
  int descriptor_;
  TableParser parser_;
  std::string chunk_;
  bool flowing_ = false;  // Rows have been handed out.
  bool ended_ = false;
};

}  // namespace takens
