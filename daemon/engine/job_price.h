#pragma once

#include "stream/stream.h"

namespace takens {

// What a job that is due is likely to cost, over what it is likely to buy. 0 for a stream's first models.
double JobPrice(const Stream& stream, JobCost cost);

}  // namespace takens
