#pragma once

#include <cstdint>

#include "report_file.h"

namespace takens::cli {

// Lorenz's x, 20 delays, and one fit each of ridge and an MLP on 9,500 points. Prints the outcome.
void RunTextbook(uint64_t seed, const ReportFile& page);

}  // namespace takens::cli
