#include "store/database.h"

#include <sqlite3.h>

#include <cerrno>

#include "store/error.h"

namespace takens {

Database::Database(const std::filesystem::path& path) : connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  // This VFS locks other processes out, and indexes the log on the heap. So readers work beside the writer,
  // with no shared-memory file, which a full disk would have no room for.
  const int code = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &connection,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, "unix-excl");
  connection_.reset(connection);
  Check(connection, code);
  // Closing would otherwise fold the write-ahead log into a file that we may have refused.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // A reader and the writer meet only in the first commit, which turns the log on.
  constexpr int kLockWaitMs = 1000;
  sqlite3_busy_timeout(connection, kLockWaitMs);
}

void Database::Execute(const char* sql) {
  errno = 0;
  Check(connection_.get(), sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

Statement Database::Prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  errno = 0;
  Check(connection_.get(), sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
  return Statement(statement);
}

uint64_t Database::QueryInteger(const char* sql) {
  Statement query = Prepare(sql);
  return query.Step() ? query.Integer(0) : 0;
}

void Database::Transact(const std::function<void()>& work) {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  try {
    Execute("BEGIN");
    work();
    Execute("COMMIT");
  } catch (const StoreError& error) {
    // After some errors SQLite has rolled back already, and this fails harmlessly.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    if (dynamic_cast<const DamagedDatabase*>(&error) && !dynamic_cast<const FailedRead*>(&error)) {
      sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
      sqlite3_exec(connection_.get(), "PRAGMA query_only = ON", nullptr, nullptr, nullptr);
    }
    throw;
  }
}

}  // namespace takens
