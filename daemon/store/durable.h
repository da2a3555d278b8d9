#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

// A file's name is in its directory, which a power cut can set back unless that is synced too.

namespace takens {

inline void SyncNameOf(const std::filesystem::path& path) {
  const int directory =
      open(std::filesystem::weakly_canonical(std::filesystem::absolute(path)).parent_path().c_str(),
           O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  fsync(directory);
  close(directory);
}

inline void RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::filesystem::rename(from, to);
  SyncNameOf(to);
}

}  // namespace takens
