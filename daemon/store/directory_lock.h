#pragma once

#include <filesystem>

namespace takens {

// Keeps other daemons out of a state directory. The kernel lets go when the process ends, however it ends.
class DirectoryLock {
 public:
  // Creates the directory, for its owner alone, if it is missing. Throws StoreError.
  explicit DirectoryLock(const std::filesystem::path& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  int descriptor_ = -1;
};

}  // namespace takens
