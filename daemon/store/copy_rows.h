#pragma once

#include <filesystem>
#include <functional>

namespace takens {

// Makes a state database of the present format from every row of another that damage has not cut off. Calls
// `proceed` after each row, and returns false once that does. Throws StoreError or NewerState.
bool CopyReadableRows(const std::filesystem::path& source, bool source_is_format1,
                      const std::filesystem::path& copy, const std::function<bool()>& proceed);

}  // namespace takens
