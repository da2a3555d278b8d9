#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace takens {

struct NameHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's own name.
};

// A map that is searched by string_view, with no copy.
template <class Value>
using NameMap = std::unordered_map<std::string, Value, NameHash, std::equal_to<>>;

template <class Map, class Key>
auto* FindOrNull(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace takens
