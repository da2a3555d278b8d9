#pragma once

#include "cleaning/slot_list.h"
#include "grid/slot_sink.h"
#include "settings/settings.h"

namespace takens {

// The latest `most` slots of the new grid. A slot counts as observed only if a reading fell in it.
// `increments` says that the values are amounts per step, which grow with it.
SlotList Resample(const History& history, const Regridding& regridding, Aggregate aggregate, bool increments,
                  size_t most);

// Between a counter's readings, of which `latest` is the last, and its increments.
SlotList ToIncrements(const History& readings);
SlotList ToReadings(const History& increments, double latest);

}  // namespace takens
