#pragma once

#include <cmath>

namespace takens {

// How far a group of leads rests on the prior.
struct PriorReliance {
  double weight = 0;
  double overlap = 1;  // The lead over the stream's age: about 1 over the number of independent outcomes.
};

// The prior knows the moment's difficulty best, so it counts for more in the spread than in the value. Tuned.
inline double PriorsShareOfSpread(double weight) { return std::sqrt(weight); }

}  // namespace takens
