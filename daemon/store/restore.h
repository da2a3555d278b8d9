#pragma once

#include <functional>
#include <string>

#include "engine/engine.h"
#include "store/ledger.h"
#include "store/state_file.h"

namespace takens {

struct RestoreSummary {
  bool finished = true;
  uint64_t damaged_records = 0;
};

// Queues each checkpoint and then the journal on `engine`, and enters them in `ledger`. Calls `proceed` after
// each record, and stops if it returns false. Says what each damaged record has cost through `warn`.
RestoreSummary QueueSavedState(StateFile& file, Engine& engine, Ledger& ledger,
                               const std::function<bool()>& proceed,
                               const std::function<void(const std::string&)>& warn);

}  // namespace takens
