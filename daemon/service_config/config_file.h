#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/stream_rules.h"
#include "service_config/layer.h"

namespace takens {

// A [[source]] section of the file.
struct SourceSection {
  std::string place;  // "FILE:LINE".
  std::string endpoint;
  std::vector<Assignment<SourceSettings>> assignments;
};

struct ConfigFile {
  Layer top;
  std::vector<SourceSection> sources;
  std::vector<StreamSection> streams;
};

// Throws ConfigError, with the file and line, for bad TOML, an unknown key or a value of the wrong form.
ConfigFile ReadConfigFile(const std::filesystem::path& path);

}  // namespace takens
