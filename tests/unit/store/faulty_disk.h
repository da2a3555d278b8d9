#pragma once

#include <sqlite3.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

namespace takens {

// While it exists, SQLite's reads or writes fail with the error that is set.
class FaultyDisk {
 public:
  FaultyDisk() {
    for (const char* call : {"pread", "pread64"}) Replace(call, Read);
    for (const char* call : {"pwrite", "pwrite64"}) Replace(call, Write);
  }
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  ~FaultyDisk() { vfs_->xSetSystemCall(vfs_, nullptr, nullptr); }

  static inline std::atomic<int> read_error = 0;
  static inline std::atomic<int> write_error = 0;

 private:
  static ssize_t Read(int file, void* data, size_t size, off_t offset) {
    errno = read_error;
    return errno != 0 ? -1 : pread(file, data, size, offset);
  }
  static ssize_t Write(int file, const void* data, size_t size, off_t offset) {
    errno = write_error;
    return errno != 0 ? -1 : pwrite(file, data, size, offset);
  }
  template <class Function>
  void Replace(const char* call, Function* function) {
    vfs_->xSetSystemCall(vfs_, call, reinterpret_cast<sqlite3_syscall_ptr>(function));
  }

  sqlite3_vfs* vfs_ = sqlite3_vfs_find("unix-excl");
};

}  // namespace takens
