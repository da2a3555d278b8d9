#include "config/stream_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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
  NoteSizes(common_, common_.further_horizons);
  for (size_t i = 0; i < sections_.size(); ++i) {
    const std::vector<std::string> prefixes = sections_[i].match.Prefixes();
    for (const std::string& prefix : std::set(prefixes.begin(), prefixes.end()))
      sections_by_prefix_.Add(prefix, i);
  }
  // Taken as a name, "plant/tank*" matches itself and every wider pattern, such as "plant/*".
  for (const StreamSection& section : sections_) {
    for (const std::string& glob : section.match.globs()) {
      const auto [settings, conflict, further_horizons] = For(glob);
      if (!conflict.empty()) throw ConfigError(conflict);
      NoteSizes(settings, further_horizons);
    }
  }
}

void StreamRules::NoteSizes(const StreamSettings& settings,
                            const std::vector<FurtherHorizon>& further_horizons) {
  largest_forecast_ = std::max(largest_forecast_, NumbersInForecast(settings));
  for (const FurtherHorizon& further : further_horizons) {
    largest_forecast_ = std::max(largest_forecast_, NumbersInForecast(AtHorizon(settings, further.extent)));
    has_further_horizons_ = true;
  }
}

std::set<size_t> StreamRules::Matching(std::string_view stream) const {
  std::set<size_t> matching;
  sections_by_prefix_.ForEach(stream, [&](size_t i) {
    if (sections_[i].match.Matches(stream)) matching.insert(i);
  });
  return matching;
}

std::set<size_t> StreamRules::Applying(std::string_view stream, const TrunksOf& trunks_of) const {
  std::set<size_t> matching = Matching(stream);
  for (const std::string& trunk : trunks_of ? trunks_of(stream) : std::vector<std::string>()) {
    std::set<size_t> inherited = Matching(trunk);
    if (!std::ranges::includes(inherited, matching)) break;
    matching = std::move(inherited);
  }
  return matching;
}

StreamRules::Resolution StreamRules::For(std::string_view stream, const TrunksOf& trunks_of) const {
  if (std::optional<Resolution> further = ForFurtherHorizon(stream, trunks_of)) return std::move(*further);
  Resolution resolution = Apply(common_, Applying(stream, trunks_of), stream);
  resolution.further_horizons = std::exchange(resolution.settings.further_horizons, {});
  return resolution;
}

std::optional<StreamRules::Resolution> StreamRules::ForFurtherHorizon(std::string_view stream,
                                                                      const TrunksOf& trunks_of) const {
  const size_t at = stream.rfind('@');
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view sensor = stream.substr(0, at);
  const StreamSettings settings = Apply(common_, Applying(sensor, trunks_of), sensor).settings;
  const auto further =
      std::ranges::find(settings.further_horizons, stream.substr(at + 1), &FurtherHorizon::label);
  if (further == settings.further_horizons.end()) return std::nullopt;

  std::set<size_t> own = Matching(stream);
  for (const size_t i : Matching(sensor)) own.erase(i);
  Resolution resolution = Apply(AtHorizon(settings, further->extent), own, stream);
  resolution.settings = AtHorizon(std::move(resolution.settings), further->extent);
  if (!FaultOf(resolution.settings).empty()) resolution.settings = AtHorizon(settings, further->extent);
  return resolution;
}

StreamRules::Resolution StreamRules::Apply(const StreamSettings& base, const std::set<size_t>& sections,
                                           std::string_view stream) const {
  Resolution resolution{base};
  for (const size_t i : sections) ApplyAll(sections_[i].assignments, resolution.settings);
  if (sections.empty() || FaultOf(resolution.settings).empty()) return resolution;

  resolution.settings = base;
  for (const size_t i : sections) {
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
