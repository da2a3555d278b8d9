#pragma once

#include "numerics/api.h"

namespace takens::numerics {

// The vector instructions of the build that the loader chose, such as "AVX2".
TAKENS_NUMERICS const char* InstructionLevel();

}  // namespace takens::numerics
