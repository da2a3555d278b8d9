#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace takens {

// The dates of a file that has one to a line, as days since 1970 and in order. A line may have a name or
// other cells beside its date, a comment starts at #, and the first line may be a header. Throws ConfigError.
std::vector<int32_t> ReadHolidaysFile(const std::filesystem::path& path);

}  // namespace takens
