#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/glob_set.h"
#include "config/prefix_index.h"
#include "config/setting.h"
#include "settings/settings.h"

namespace takens {

// A [[stream]] section of the file.
struct StreamSection {
  std::string place;  // "FILE:LINE".
  GlobSet match;
  std::vector<Assignment<StreamSettings>> assignments;
};

// The settings of every stream: the common ones, then each section that matches its name, in order.
class StreamRules {
 public:
  struct Resolution {
    StreamSettings settings;                       // Always valid.
    std::string conflict;                          // Why a section that matches was left out, if one was.
    std::vector<FurtherHorizon> further_horizons;  // They are left out of the settings.
  };

  using TrunksOf = std::function<std::vector<std::string>(std::string_view stream)>;

  StreamRules() = default;
  // Throws ConfigError unless the common settings are valid, and each section's are with those of the
  // sections that cover it. Patterns that only overlap can still conflict, for the names that they share.
  StreamRules(StreamSettings common, std::vector<StreamSection> sections);

  // The stream of a further horizon has its sensor's settings, and then those of the sections that match it
  // alone. `trunks_of` gives the streams that one was split from, the nearest first. It has its trunk's
  // settings, unless a section matches it and not the trunk.
  Resolution For(std::string_view stream, const TrunksOf& trunks_of = {}) const;
  bool has_further_horizons() const { return has_further_horizons_; }
  // The most numbers that a forecast holds, under the common settings or any section's.
  size_t largest_forecast() const { return largest_forecast_; }
  size_t section_count() const { return sections_.size(); }

 private:
  std::set<size_t> Matching(std::string_view stream) const;
  std::set<size_t> Applying(std::string_view stream, const TrunksOf& trunks_of) const;
  Resolution Apply(const StreamSettings& base, const std::set<size_t>& sections,
                   std::string_view stream) const;
  std::optional<Resolution> ForFurtherHorizon(std::string_view stream, const TrunksOf& trunks_of) const;
  void NoteSizes(const StreamSettings& settings, const std::vector<FurtherHorizon>& further_horizons);

  StreamSettings common_;
  size_t largest_forecast_ = 0;
  bool has_further_horizons_ = false;
  std::vector<StreamSection> sections_;
  // A file may have a section for each of thousands of sensors.
  PrefixIndex<size_t> sections_by_prefix_;
};

}  // namespace takens
