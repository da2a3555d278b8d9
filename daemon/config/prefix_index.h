#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace takens {

// Finds what is filed under the starts of a name, without trying every entry.
template <class Entry>
class PrefixIndex {
 public:
  void Add(std::string prefix, Entry entry) {
    lengths_.insert(prefix.size());
    entries_.emplace(std::move(prefix), std::move(entry));
  }

  // Calls visit(entry) for each whose prefix starts `name`.
  void ForEach(std::string_view name, const auto& visit) const {
    for (const size_t length : lengths_) {
      if (length > name.size()) return;
      for (auto [at, end] = entries_.equal_range(name.substr(0, length)); at != end; ++at) visit(at->second);
    }
  }

  bool operator==(const PrefixIndex&) const = default;

 private:
  std::multimap<std::string, Entry, std::less<>> entries_;
  std::set<size_t> lengths_;
};

}  // namespace takens
