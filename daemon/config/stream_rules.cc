#include "config/stream_rules.h"

#include <fmt/format.h>

#include "text/printable.h"

namespace takens {
namespace {

std::string FaultOf(const StreamSettings& settings) {
  try {
    Validate(settings);
    return {};
  } catch (const InvalidSettings& invalid) {
    return invalid.what();
  }
}

}  // namespace

StreamRules::StreamRules(StreamSettings common, std::vector<StreamSection> sections)
    : common_(std::move(common)), sections_(std::move(sections)) {
  if (const std::string fault = FaultOf(common_); !fault.empty()) throw ConfigError(fault);
  // Taken as a name, "plant/tank*" matches itself and every wider pattern, such as "plant/*".
  for (const StreamSection& section : sections_) {
    for (const std::string& glob : section.match.globs()) {
      if (const std::string conflict = For(glob).conflict; !conflict.empty()) throw ConfigError(conflict);
    }
  }
}

StreamRules::Resolution StreamRules::For(std::string_view stream) const {
  Resolution resolution{common_};
  StreamSettings settings = common_;
  for (const StreamSection& section : sections_) {
    if (!section.match.Matches(stream)) continue;
    ApplyAll(section.assignments, settings);
    // A later section may yet put a fault right.
    if (const std::string fault = FaultOf(settings); fault.empty()) {
      resolution = {settings};
    } else if (resolution.conflict.empty()) {
      resolution.conflict = fmt::format("{}: for {}, {}", section.place, Quoted(stream), fault);
    }
  }
  return resolution;
}

}  // namespace takens
