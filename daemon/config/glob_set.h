#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/prefix_index.h"

namespace takens {

// Shell patterns for names. `*` crosses "/", and a name always matches itself, even "temp[1]".
class GlobSet {
 public:
  GlobSet() = default;
  explicit GlobSet(std::vector<std::string> globs);

  // Names and the literal starts of patterns are looked up, so thousands of them cost little.
  bool Matches(std::string_view name) const;
  // Whatever matches starts with one of these.
  std::vector<std::string> Prefixes() const;

  const std::vector<std::string>& globs() const { return globs_; }
  bool empty() const { return globs_.empty(); }
  bool operator==(const GlobSet&) const = default;

 private:
  std::vector<std::string> globs_;      // Sorted.
  PrefixIndex<std::string> wildcards_;  // Those that are more than a plain name.
};

}  // namespace takens
