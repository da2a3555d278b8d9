#pragma once

#include <optional>

#include "table/column_search.h"

namespace takens {

// The columns that together hold the time, other than `value`; none if the table has no times.
Places GuessTimeColumns(const Columns& columns, std::optional<size_t> value);

}  // namespace takens
