#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "store/state_file.h"

namespace takens {

// Opens the database of a state directory. If its pages are damaged, what can still be read is copied to a
// new file, the old one is kept unchanged under another name, and `warn` says so. Throws StoreError, with
// nothing changed, if the file cannot be used at all.
StateFile OpenOrSalvage(const std::filesystem::path& directory,
                        const std::function<void(const std::string&)>& warn);

}  // namespace takens
