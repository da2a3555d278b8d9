#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace takens {

class Archive;

// How a sensor spaces its samples.
struct Cadence {
  // If regular, the tick of the sensor's clock, of which some may go unused. Otherwise the mean interval.
  double interval_ns = 1;
  double error_ns = 0;   // How far interval_ns may be out, through jitter.
  double finest_ns = 1;  // A step that keeps nearly all the samples apart.
  bool regular = false;
  bool crowded = false;  // Many samples share a stamp, as when stamps are coarser than the rate.

  void Transfer(Archive& archive);
};

inline Cadence RegularCadence(double interval_ns) {
  return {.interval_ns = interval_ns, .finest_ns = interval_ns, .regular = true};
}

// A sensor that uses under one tick in this many is sending bursts, not skipping ticks.
inline constexpr double kSparsest = 50;

// Needs at least one interval, all positive, and sorts them. `ties` counts the intervals of zero. Jitter
// and losses together hide a tick that is unknown, but not one that there is reason to expect.
Cadence EstimateCadence(std::span<double> intervals_ns, size_t ties, std::optional<double> likely_tick_ns);

}  // namespace takens
