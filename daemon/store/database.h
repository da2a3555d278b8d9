#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace takens {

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

// A SQLite connection, which has the file to itself. Failures throw StoreError.
class Database {
 public:
  // Leaves an existing file exactly as it is, until the first Transact.
  explicit Database(const std::filesystem::path& path);

  void Execute(const char* sql);
  Statement Prepare(const char* sql);
  uint64_t QueryInteger(const char* sql);
  // All of `work` or none of it.
  void Transact(const std::function<void()>& work);

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace takens
