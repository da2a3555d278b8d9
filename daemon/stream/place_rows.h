#pragma once

#include "stream/stream_parts.h"

// A backfill's rows, oldest first and at least one, go into the history.

namespace takens {

// Rows without times are numbered instead, out of `untimed_rows`, which is otherwise 0.
void PlaceRows(StreamParts& parts, std::span<const TimedValue> rows, int64_t untimed_rows,
               BackfillReport& report);
// On a gathered grid, where a slot may get only some of its readings from them.
void PlaceGatheredRows(StreamParts& parts, std::span<const TimedValue> offered, BackfillReport& report);

}  // namespace takens
