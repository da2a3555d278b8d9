#include "config/glob_set.h"

#include <fnmatch.h>

#include <algorithm>

namespace takens {
namespace {

std::string LiteralPrefix(const std::string& glob) { return glob.substr(0, glob.find_first_of("*?[\\")); }

}  // namespace

GlobSet::GlobSet(std::vector<std::string> globs) : globs_(std::move(globs)) {
  std::ranges::sort(globs_);
  for (const std::string& glob : globs_) {
    if (LiteralPrefix(glob) != glob) wildcards_.Add(LiteralPrefix(glob), glob);
  }
}

bool GlobSet::Matches(std::string_view name) const {
  if (std::binary_search(globs_.begin(), globs_.end(), name)) return true;
  bool matches = false;
  wildcards_.ForEach(name, [&](const std::string& glob) {
    thread_local std::string terminated;
    matches = matches || fnmatch(glob.c_str(), terminated.assign(name).c_str(), 0) == 0;
  });
  return matches;
}

std::vector<std::string> GlobSet::Prefixes() const {
  std::vector<std::string> prefixes(globs_.size());
  std::ranges::transform(globs_, prefixes.begin(), LiteralPrefix);
  return prefixes;
}

}  // namespace takens
