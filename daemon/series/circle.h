#pragma once

#include <cmath>

#include "archive/archive.h"

namespace takens {

// The value, give or take whole periods, that is nearest to `reference`.
inline double Unwrapped(double value, double reference, double period) {
  const double turns = std::round((reference - value) / period);
  return std::isfinite(turns) ? value + turns * period : value;
}

// The range in which a sensor gives values that go round: from 0, or about 0 if its readings show that.
class Circle {
 public:
  void Note(double reading, double period) {
    if (reading < 0 || reading > period / 2) centred_ = reading < 0;
  }

  double Wrapped(double value, double period) const {
    const double start = centred_ ? -period / 2 : 0;
    if (value >= start && value < start + period) return value;
    const double rest = std::fmod(value - start, period);
    const double wrapped = start + (rest < 0 ? rest + period : rest);
    return wrapped >= start + period ? start : wrapped;  // Rounding may reach the end.
  }

  void Transfer(Archive& archive) { archive(1, centred_); }

 private:
  bool centred_ = false;
};

}  // namespace takens
