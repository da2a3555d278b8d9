#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "store/state_file.h"
#include "store/status.h"

namespace takens {

// Opens a state database. If it has an earlier format, or damaged pages, what can be read is first copied to
// a new file, the old one is kept unchanged under another name, and `warn` says so. A kill at any moment of
// that loses nothing. Gives nothing once `proceed` has returned false. `mapped_bytes` is as in IsSound, and
// `damage` gets what the new file cannot tell a restore.
//
// Throws StoreError or NewerState, with nothing changed, if the file cannot be used at all.
std::optional<StateFile> OpenStateFile(const std::filesystem::path& path,
                                       const std::function<bool()>& proceed,
                                       const std::function<void(const std::string&)>& warn,
                                       size_t mapped_bytes = 0, Damage* damage = nullptr);

}  // namespace takens
