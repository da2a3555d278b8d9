#pragma once

#include <string>
#include <vector>

#include "config/setting.h"
#include "service_config/daemon_settings.h"
#include "service_config/source_settings.h"
#include "settings/settings.h"

namespace takens {

// What the command line sets, or the top level of the file.
struct Layer {
  std::vector<Assignment<DaemonSettings>> daemon;
  std::vector<Assignment<KafkaSettings>> kafka;
  std::vector<Assignment<SourceSettings>> source;
  std::vector<Assignment<StreamSettings>> stream;
};

// Adds every setting of takensd to `command`. Parsing fills `layer`.
void AddDaemonFlags(CLI::App& command, Layer& layer);
// Only those that `takens bridge` has a use for.
void AddBridgeFlags(CLI::App& command, Layer& layer);
// Only those that say how a source is read.
void AddSourceFlags(CLI::App& command, Layer& layer);

}  // namespace takens
