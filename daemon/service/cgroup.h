#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace takens {

// The limits of this process's control group and of those above it, in version 1 or 2, mounted where systemd
// and container runtimes put them. Each is read anew, since it can change. Empty means no limit.
class Cgroup {
 public:
  // `root` holds proc and sys.
  explicit Cgroup(std::filesystem::path root = "/") : root_(std::move(root)) {}

  std::optional<double> MemoryBytes() const;
  std::optional<double> Cores() const;

 private:
  using Reader = std::optional<double> (*)(const std::filesystem::path& group);

  // An empty controller means version 2.
  std::optional<double> Least(std::string_view controller, Reader read) const;

  std::filesystem::path root_;
};

}  // namespace takens
