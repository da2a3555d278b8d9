#include "store/statement.h"

#include <sqlite3.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "store/error.h"

namespace takens {

void Check(sqlite3* connection, int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  if (code == SQLITE_CORRUPT && (errno == EIO || errno == ENXIO))
    throw FailedRead(std::generic_category().message(errno));
  std::string message = sqlite3_errmsg(connection);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw DamagedDatabase(message);
  const int cause = sqlite3_system_errno(connection);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
    message += " (" + std::generic_category().message(cause) + ")";
  }
  throw StoreError(message);
}

static void Check(sqlite3_stmt* statement, int code) { Check(sqlite3_db_handle(statement), code); }

Statement::Statement(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

bool Statement::Step() {
  errno = 0;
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

}  // namespace takens
