#pragma once

#include <cstdint>

#include "events/event.h"
#include "grid/time_grid.h"

namespace takens {

// The events that tell an operator what the grid has done.
Event RateChangeNotice(const TimeGrid& grid, const Regridding& regridding);
Event ClockJumpNotice(double by_ns);
Event RollbackNotice(const TimeGrid& grid, Guess::Kind kind, uint64_t restamped);

}  // namespace takens
