#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace takens {

struct BackupSummary {
  uint64_t damaged_records = 0;  // They are copied as they are.
  bool lacks_latest = false;     // The daemon could not save them.
};

// Hands over all that a BackupReader gave, cut anywhere.
using BackupSource = std::function<void(const std::function<void(std::string_view)>& take)>;

// Makes a state database of it, for its owner alone. An existing file is replaced only once the whole new one
// is on the disk. Throws std::runtime_error with one line that names the cause.
BackupSummary WriteBackupFile(const std::filesystem::path& path, const BackupSource& source);

}  // namespace takens
