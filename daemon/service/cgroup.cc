#include "service/cgroup.h"

#include <fstream>
#include <string>

namespace takens {
namespace {

namespace fs = std::filesystem;

// No limit is "max" in version 2, and -1 or a huge number in version 1.
std::optional<double> ReadPositive(const fs::path& file, int skipped_words = 0) {
  std::ifstream words(file);
  for (std::string word; skipped_words-- > 0;) words >> word;
  double number = 0;
  return words >> number && number > 0 ? std::optional(number) : std::nullopt;
}

std::optional<double> Lesser(std::optional<double> a, std::optional<double> b) {
  return a && (!b || *a < *b) ? a : b;
}

std::optional<double> Ratio(std::optional<double> quota, std::optional<double> period) {
  return quota && period ? std::optional(*quota / *period) : std::nullopt;
}

}  // namespace

// Past memory.high the kernel slows a process to a crawl.
std::optional<double> Cgroup::MemoryBytes() const {
  return Lesser(
      Least("",
            [](const fs::path& group) {
              return Lesser(ReadPositive(group / "memory.max"), ReadPositive(group / "memory.high"));
            }),
      Least("memory", [](const fs::path& group) { return ReadPositive(group / "memory.limit_in_bytes"); }));
}

std::optional<double> Cgroup::Cores() const {
  return Lesser(Least("",
                      [](const fs::path& group) {
                        return Ratio(ReadPositive(group / "cpu.max"), ReadPositive(group / "cpu.max", 1));
                      }),
                Least("cpu", [](const fs::path& group) {
                  return Ratio(ReadPositive(group / "cpu.cfs_quota_us"),
                               ReadPositive(group / "cpu.cfs_period_us"));
                }));
}

// The mount's own root counts too, since in a container it is the group, under a path that does not exist.
std::optional<double> Cgroup::Least(std::string_view controller, Reader read) const {
  fs::path group = root_ / "sys/fs/cgroup" / controller;
  std::optional<double> least = read(group);
  std::ifstream lines(root_ / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (("," + controllers + ",").find("," + std::string(controller) + ",") == std::string::npos) continue;
    for (const fs::path& part : fs::path(path).relative_path()) least = Lesser(least, read(group /= part));
    break;
  }
  return least;
}

}  // namespace takens
