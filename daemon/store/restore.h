#pragma once

#include <functional>
#include <string>

#include "engine/engine.h"
#include "store/ledger.h"
#include "store/state_file.h"
#include "store/status.h"

namespace takens {

// Queues each checkpoint and then the journal on `engine`, and enters them in `ledger`. Calls `proceed` after
// each record, and returns false once that does. Adds each damaged record to `damage`, and says what it has
// cost through `warn`.
bool QueueSavedState(StateFile& file, Engine& engine, Ledger& ledger, const std::function<bool()>& proceed,
                     const std::function<void(const std::string&)>& warn, Damage& damage);

}  // namespace takens
