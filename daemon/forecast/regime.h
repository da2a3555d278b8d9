#pragma once

#include <optional>

#include "models/series.h"

// Which part of a history still describes the signal. Quick linear fits decide.

namespace takens {

// How many of the latest steps to learn from, given that the dynamics seemed to change `changed_steps` ago.
// The older ones are left out if that brings the error down to `share` of what it is with them.
size_t StepsWorthLearning(const Series& series, size_t changed_steps, double share);

// How many steps ago the dynamics changed for good, if they did so in the second half of the series.
std::optional<size_t> FindChange(const Series& series);

// The steps since a change that surely belong to the new dynamics, since its onset is only roughly known.
size_t StepsClearOf(size_t changed_steps);

}  // namespace takens
