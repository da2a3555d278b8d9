#pragma once

#include <string>
#include <vector>

#include "settings/settings.h"

namespace takens::cli {

struct HorizonStream {
  std::string name;
  StreamSettings settings;
};

// The streams that a daemon would make of one sensor: one for each horizon.
inline std::vector<HorizonStream> HorizonStreams(const std::string& sensor, const StreamSettings& settings) {
  std::vector<HorizonStream> streams = {{sensor, AtHorizon(settings, settings.horizon)}};
  for (const FurtherHorizon& further : settings.further_horizons)
    streams.push_back({further.StreamOf(sensor), AtHorizon(settings, further.extent)});
  return streams;
}

}  // namespace takens::cli
