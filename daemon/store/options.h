#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace takens {

struct StoreOptions {
  std::filesystem::path directory;  // Created if missing.
  // The longest that a sample waits to be written.
  std::chrono::milliseconds interval{500};
  size_t memory_bytes = SIZE_MAX;  // The process's limit, which the store's buffers are sized to.
  // Gets what the sources added to a backup, at its first start. It must save that, or throw.
  std::function<void(std::string_view sensors)> restore_sensors;
};

}  // namespace takens
