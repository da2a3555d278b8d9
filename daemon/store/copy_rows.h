#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

namespace takens {

// Makes a state database of the present format from every row of another that damage has not cut off. Returns
// how many streams are gone without so much as their names. Calls `proceed` after each row, and gives nothing
// once that returns false. Throws StoreError or NewerState.
std::optional<uint64_t> CopyReadableRows(const std::filesystem::path& source, bool source_is_format1,
                                         const std::filesystem::path& copy,
                                         const std::function<bool()>& proceed);

}  // namespace takens
