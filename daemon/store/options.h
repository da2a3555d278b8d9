#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>

namespace takens {

struct StoreOptions {
  std::filesystem::path directory;  // Created if missing.
  // The longest that a sample waits to be written.
  std::chrono::milliseconds interval{500};
  size_t memory_bytes = SIZE_MAX;  // The process's limit, which the store's buffers are sized to.
};

}  // namespace takens
