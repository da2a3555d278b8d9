#include "service/heap.h"

#include <malloc.h>
#include <sys/resource.h>

namespace takens {

Heap::Heap() {
  // Unless they are set, glibc raises both to tens of MiB for each thread after one large block.
  constexpr int kLargeBytes = 2 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargeBytes);
  mallopt(M_TRIM_THRESHOLD, kLargeBytes);
  // Each further arena takes 64 MiB of address space, however little of it is used.
  if (rlimit space; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, 1);
}

void Heap::Tidy() {
  constexpr std::clock_t kLeastWork = CLOCKS_PER_SEC / 100;
  constexpr int kRestRatio = 300;  // Other threads' allocations wait while it runs.
  const auto start = std::chrono::steady_clock::now();
  if (start < not_before_ || std::clock() - processor_time_ < kLeastWork) return;
  malloc_trim(0);
  not_before_ = start + kRestRatio * (std::chrono::steady_clock::now() - start);
  processor_time_ = std::clock();
}

}  // namespace takens
