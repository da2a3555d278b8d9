#pragma once

#include <cstdint>
#include <string>

namespace takens {

// What a start has found.
struct Damage {
  uint64_t records = 0;
  uint64_t streams = 0;   // Those that lost their history or their models.
  bool in_pages = false;  // Of SQLite's own, which may have cost more than can be counted.
};

struct StoreStatus {
  std::string error;  // Why state is not being saved. Empty when all is well.

  // Since the start.
  uint64_t commits = 0;
  uint64_t failed_commits = 0;
  uint64_t checkpoints = 0;
  uint64_t bytes_saved = 0;  // Of records, before SQLite's overhead.
  Damage damage;

  // Calls visit(name, count) for each.
  template <class Visitor>
  void ForEach(Visitor visit) const {
    visit("commits", commits);
    visit("failed_commits", failed_commits);
    visit("checkpoints", checkpoints);
    visit("bytes_saved", bytes_saved);
    visit("damaged_records", damage.records);
  }
};

}  // namespace takens
