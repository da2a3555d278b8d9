#pragma once

#include <vector>

#include "models/series.h"

namespace takens {

// The lengths of up to two cycles, such as the day and the week, shortest first. They are peaks of the
// autocorrelation of the series' changes, since a drifting level would hide them.
std::vector<int> FindCycles(const Series& series);

// A cycle's length to a fraction of a step, from where its later repeats fall.
double ExactLength(const Series& series, int cycle);

// The autocorrelation of the series, as far as it can be estimated.
std::vector<double> Correlogram(const Series& series);

// The lag at which the series first loses half of its correlation: its natural unit of time.
size_t CorrelationTime(const Series& series);

}  // namespace takens
