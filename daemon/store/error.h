#pragma once

#include <stdexcept>

namespace takens {

// Saved state cannot be opened, read or written. The message is one line that names the cause.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// SQLite has found the file's own structure damaged.
class DamagedDatabase : public StoreError {
 public:
  using StoreError::StoreError;
};

// The device failed a read. SQLite calls that damage too, though the next read may work.
class FailedRead : public DamagedDatabase {
 public:
  using DamagedDatabase::DamagedDatabase;
};

}  // namespace takens
