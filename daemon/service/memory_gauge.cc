#include "service/memory_gauge.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace takens {
namespace {

constexpr double kDefaultShare = 0.85;  // The rest is for the kernel, its cache of the state, and neighbours.
constexpr double kGreatestShare = 0.95;
constexpr std::chrono::seconds kLookInterval{5};  // A control group's limits take a dozen files to read.

// Such a limit counts what is mapped and never used, such as most of each thread's stack.
double RoomUnder(decltype(RLIMIT_AS) resource, double unused_bytes) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return std::max(static_cast<double>(limit.rlim_cur) - std::max(unused_bytes, 0.0), 0.0);
}

}  // namespace

MemoryState MemoryGauge::Read() {
  const auto page_bytes = static_cast<double>(sysconf(_SC_PAGESIZE));
  if (const auto now = std::chrono::steady_clock::now(); now >= next_look_) {
    next_look_ = now + kLookInterval;
    const double physical_bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes;
    machine_bytes_ = std::min(physical_bytes, cgroup_.MemoryBytes().value_or(physical_bytes));
  }

  double mapped = 0, resident = 0, other = 0, data = 0;  // In pages, as proc(5) lists them.
  std::ifstream("/proc/self/statm") >> mapped >> resident >> other >> other >> other >> data;
  const double allowed_bytes =
      std::min({machine_bytes_, RoomUnder(RLIMIT_AS, (mapped - resident) * page_bytes),
                RoomUnder(RLIMIT_DATA, (data - resident) * page_bytes)});
  const auto limit_bytes =
      static_cast<size_t>(allowed_bytes * (stated_bytes_ ? kGreatestShare : kDefaultShare));
  return {.used_bytes = static_cast<size_t>(resident * page_bytes),
          .limit_bytes = std::min(limit_bytes, stated_bytes_.value_or(limit_bytes)),
          .stated_bytes = stated_bytes_.value_or(limit_bytes)};
}

}  // namespace takens
