#include "store/database.h"

#include <sqlite3.h>

#include <string>
#include <system_error>

#include "store/error.h"

namespace takens {
namespace {

void Check(sqlite3* connection, int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  std::string message = sqlite3_errmsg(connection);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw DamagedDatabase(message);
  const int cause = sqlite3_system_errno(connection);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
    message += " (" + std::generic_category().message(cause) + ")";
  }
  throw StoreError(message);
}

void Check(sqlite3_stmt* statement, int code) { Check(sqlite3_db_handle(statement), code); }

}  // namespace

Statement::Statement(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

bool Statement::Step() {
  const int code = sqlite3_step(statement_.get());
  Check(statement_.get(), code);
  return code == SQLITE_ROW;
}

uint64_t Statement::Integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string_view Statement::Bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Statement::Rewind() { sqlite3_reset(statement_.get()); }

void Statement::Bind(int index, uint64_t number) {
  Check(statement_.get(), sqlite3_bind_int64(statement_.get(), index, static_cast<int64_t>(number)));
}

void Statement::Bind(int index, std::string_view text) {
  Check(statement_.get(),
        sqlite3_bind_text64(statement_.get(), index, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::Bind(int index, Blob blob) {
  Check(statement_.get(),
        sqlite3_bind_blob64(statement_.get(), index, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC));
}

Database::Database(const std::filesystem::path& path) : connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int code = sqlite3_open(std::filesystem::absolute(path).c_str(), &connection);
  connection_.reset(connection);
  Check(connection, code);
  // Closing would otherwise fold the write-ahead log into a file that we may have refused.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // Exclusive locking needs no shared-memory file, so a database opens on a full disk.
  Execute("PRAGMA locking_mode = EXCLUSIVE");
}

void Database::Execute(const char* sql) {
  Check(connection_.get(), sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

Statement Database::Prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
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
    if (dynamic_cast<const DamagedDatabase*>(&error)) {
      sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
      sqlite3_exec(connection_.get(), "PRAGMA query_only = ON", nullptr, nullptr, nullptr);
    }
    throw;
  }
}

}  // namespace takens
