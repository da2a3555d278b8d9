#include "store/directory_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "store/durable.h"
#include "store/error.h"
#include "text/printable.h"

namespace takens {

DirectoryLock::DirectoryLock(const std::filesystem::path& directory) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::create_directories(directory, error)) {
    fs::permissions(directory, fs::perms::owner_all, error);
    SyncNameOf(directory);
  }
  if (!error) {
    descriptor_ = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ >= 0 && faccessat(descriptor_, ".", W_OK, AT_EACCESS) == 0 &&
        flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
      return;
    }
    error.assign(errno, std::generic_category());
    if (descriptor_ >= 0) close(descriptor_);
  }
  const std::string name = Printable(directory.string());
  throw StoreError(error == std::errc::operation_would_block
                       ? fmt::format("the state directory {} is in use by another takensd; give this one its "
                                     "own with --state-dir",
                                     name)
                       : fmt::format("cannot use the state directory {}: {}", name, error.message()));
}

DirectoryLock::~DirectoryLock() { close(descriptor_); }

}  // namespace takens
