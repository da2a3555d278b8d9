#pragma once

#include <set>
#include <span>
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
    StreamSettings settings;  // Always valid.
    std::string conflict;     // Why a section that matches was left out, if one was.
  };

  StreamRules() = default;
  // Throws ConfigError unless the common settings are valid, and each section's are with those of the
  // sections that cover it. Patterns that only overlap can still conflict, for the names that they share.
  StreamRules(StreamSettings common, std::vector<StreamSection> sections);

  // `trunks` are the streams that it was split from, the nearest first. It has its trunk's settings, unless a
  // section matches it and not the trunk.
  Resolution For(std::string_view stream, std::span<const std::string> trunks = {}) const;
  // The most numbers that a forecast holds, under the common settings or any section's.
  size_t largest_forecast() const { return largest_forecast_; }
  size_t section_count() const { return sections_.size(); }

 private:
  std::set<size_t> Matching(std::string_view stream) const;

  StreamSettings common_;
  size_t largest_forecast_ = 0;
  std::vector<StreamSection> sections_;
  // A file may have a section for each of thousands of sensors.
  PrefixIndex<size_t> sections_by_prefix_;
};

}  // namespace takens
