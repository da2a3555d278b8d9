#include "config/stream_rules.h"

#include <fmt/format.h>

#include <algorithm>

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

size_t NumbersInForecast(const StreamSettings& settings) {
  const bool step_unknown = settings.horizon.is_duration() && !settings.step_ns;
  const int64_t leads =
      step_unknown ? kMaxChosenLeads : settings.horizon.StepsOf(settings.step_ns.value_or(1));
  return leads * (1 + 2 * settings.levels.size());
}

}  // namespace

StreamRules::StreamRules(StreamSettings common, std::vector<StreamSection> sections)
    : common_(std::move(common)), sections_(std::move(sections)) {
  if (const std::string fault = FaultOf(common_); !fault.empty()) throw ConfigError(fault);
  largest_forecast_ = NumbersInForecast(common_);
  for (size_t i = 0; i < sections_.size(); ++i) {
    const std::vector<std::string> prefixes = sections_[i].match.Prefixes();
    for (const std::string& prefix : std::set(prefixes.begin(), prefixes.end()))
      sections_by_prefix_.Add(prefix, i);
  }
  // Taken as a name, "plant/tank*" matches itself and every wider pattern, such as "plant/*".
  for (const StreamSection& section : sections_) {
    for (const std::string& glob : section.match.globs()) {
      const auto [settings, conflict] = For(glob);
      if (!conflict.empty()) throw ConfigError(conflict);
      largest_forecast_ = std::max(largest_forecast_, NumbersInForecast(settings));
    }
  }
}

std::set<size_t> StreamRules::Matching(std::string_view stream) const {
  std::set<size_t> matching;
  sections_by_prefix_.ForEach(stream, [&](size_t i) {
    if (sections_[i].match.Matches(stream)) matching.insert(i);
  });
  return matching;
}

StreamRules::Resolution StreamRules::For(std::string_view stream, std::span<const std::string> trunks) const {
  std::set<size_t> matching = Matching(stream);
  for (const std::string& trunk : trunks) {
    std::set<size_t> inherited = Matching(trunk);
    if (!std::ranges::includes(inherited, matching)) break;
    matching = std::move(inherited);
  }

  Resolution resolution{common_};
  for (const size_t i : matching) ApplyAll(sections_[i].assignments, resolution.settings);
  if (matching.empty() || FaultOf(resolution.settings).empty()) return resolution;

  resolution.settings = common_;
  for (const size_t i : matching) {
    StreamSettings trial = resolution.settings;
    ApplyAll(sections_[i].assignments, trial);
    if (const std::string fault = FaultOf(trial); fault.empty()) {
      resolution.settings = std::move(trial);
    } else {
      resolution.conflict = fmt::format("{}: for {}, {}", sections_[i].place, Quoted(stream), fault);
    }
  }
  return resolution;
}

}  // namespace takens
