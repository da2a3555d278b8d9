#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace takens {

// Throws StoreError unless the code is one of success. `errno` must have been cleared before the call.
void Check(sqlite3* connection, int code);

struct Blob {
  std::string_view bytes;
};

// A prepared SQLite statement. Failures throw StoreError.
class Statement {
 public:
  // Rewinds, and binds the parameters in order. They must outlive the run.
  template <class... T>
  Statement& With(const T&... parameters) {
    Rewind();
    int index = 0;
    (Bind(++index, parameters), ...);
    return *this;
  }

  // Returns whether there is a row.
  bool Step();
  uint64_t Integer(int column) const;
  std::string_view Bytes(int column) const;  // Valid until the next step.

 private:
  friend class Database;
  explicit Statement(sqlite3_stmt* statement);

  void Rewind();
  void Bind(int index, uint64_t number);
  void Bind(int index, std::string_view text);
  void Bind(int index, Blob blob);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

}  // namespace takens
