#pragma once

#include <filesystem>
#include <set>
#include <string>

// CURVE keys, in Z85.
namespace takens {

bool IsCurveKey(const std::string& word);

// These throw ConfigError, whose message never repeats a file's contents.
std::string ReadCurveKey(const std::filesystem::path& path);
// A key starts each line, and anything may follow it. "#" starts a comment, unless it starts a key.
std::set<std::string> ReadClientKeys(const std::filesystem::path& path);

}  // namespace takens
