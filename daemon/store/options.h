#pragma once

#include <chrono>
#include <filesystem>

namespace takens {

struct StoreOptions {
  std::filesystem::path directory;  // Created if missing.
  // The longest that a sample waits to be written.
  std::chrono::milliseconds interval{500};
};

}  // namespace takens
