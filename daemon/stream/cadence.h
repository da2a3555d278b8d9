#pragma once

#include <cstddef>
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

// Needs at least one interval, all positive, and sorts them. `ties` counts the intervals of zero.
Cadence EstimateCadence(std::span<double> intervals_ns, size_t ties);

// Whether nine in ten of the intervals are close to whole numbers of steps.
bool FitsLattice(std::span<const double> intervals_ns, double step_ns);

}  // namespace takens
