#pragma once

#include <cstdint>
#include <deque>

#include "stream/stream.h"

namespace takens {

// For each rollback that the samples will cause, in order: the lowest origin that it or a later one leaves.
// It reads ahead without training, which is quick.
std::deque<uint64_t> FindRollbacks(const StreamSettings& settings, const Samples& samples);

}  // namespace takens
