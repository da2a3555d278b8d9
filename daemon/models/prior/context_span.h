#pragma once

#include "series/table.h"

namespace takens {

// The slots [first, end) that the prior makes an outlook from.
struct ContextSpan {
  uint64_t first = 0;
  uint64_t end = 0;

  bool operator==(const ContextSpan&) const = default;
};

// It stays the same for several steps, which then share one outlook. Just after a gap it may be empty.
ContextSpan SharedContext(const Table& table);

// The span's latest values, with short gaps bridged by lines. The last must not be missing. Empty while a
// long gap leaves few, since the fitted models know more then. Valid until this thread's next call.
std::span<const double> ReadContext(const Table& table, ContextSpan span);

}  // namespace takens
