#pragma once

#include "stream/stream_parts.h"

namespace takens {

// As in Stream.
BackfillReport Backfill(StreamParts& parts, const Samples& samples);
// The same for a replay: it is neither counted nor logged.
BackfillReport PlaceBackfill(StreamParts& parts, const Samples& samples);

}  // namespace takens
