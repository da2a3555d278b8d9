#pragma once

#include "stream/stream_parts.h"

// What a stream publishes, and what it says of itself. These leave `sequence` to the caller.

namespace takens {

StreamState StateOf(const StreamParts& parts);
void WriteForecast(const StreamParts& parts, Forecast& out);
StreamStatus StatusOf(const StreamParts& parts);

}  // namespace takens
