#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "store/statement.h"

namespace takens {

// A SQLite connection, whose process has the file to itself. Failures throw StoreError.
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
