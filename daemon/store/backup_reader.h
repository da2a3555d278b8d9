#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "store/database.h"

namespace takens {

// Reads a state database as it is at one moment, while its store goes on writing. It needs no room on the
// daemon's disk, which may be just what is failing. Failures throw StoreError.
class BackupReader {
 public:
  // `behind` says that the store has inputs that it could not write.
  BackupReader(const std::filesystem::path& path, bool behind);

  // Adds what the sources know, for Store::Restore to hand back. Without it, the backup counts as behind.
  void AddSensors(std::optional<std::string> sensors);
  // The next rows, for WriteBackupFile. Empty after the last.
  std::string Next();

 private:
  bool behind_;
  Database database_;
  Statement rows_;
  bool more_ = false;
  bool ended_ = false;
  std::string opening_;
};

}  // namespace takens
