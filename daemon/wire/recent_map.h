#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace takens {

// Twice the default limit of streams.
inline constexpr size_t kRecentNames = 100'000;

// A map by name whose memory two generations bound: a name that is not used while one fills is forgotten.
// A result is valid until the next call.
template <class Value>
class RecentMap {
 public:
  // `release` is asked before a name is forgotten. One that it refuses stays for another generation.
  explicit RecentMap(size_t generation = kRecentNames, std::function<bool(std::string_view)> release = {})
      : generation_(generation), release_(std::move(release)) {}

  Value* Find(std::string_view name) {
    if (const auto found = newer_.find(name); found != newer_.end()) return &found->second;
    if (older_.empty()) return nullptr;
    const auto found = older_.find(name);
    if (found == older_.end()) return nullptr;
    Value value = std::move(found->second);
    older_.erase(found);
    MakeRoom();
    return &newer_.emplace(name, std::move(value)).first->second;
  }

  Value& operator[](std::string_view name) {
    if (Value* found = Find(name)) return *found;
    MakeRoom();
    return newer_[std::string(name)];
  }

  // Returns whether it was there.
  bool Erase(std::string_view name) { return Find(name) != nullptr && newer_.erase(std::string(name)) > 0; }
  bool empty() const { return newer_.empty() && older_.empty(); }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's own name.
  };
  using Map = boost::unordered_flat_map<std::string, Value, Hash, std::equal_to<>>;

  void MakeRoom() {
    if (newer_.size() < generation_) return;
    for (auto& [name, value] : std::exchange(older_, std::exchange(newer_, {}))) {
      if (release_ && !release_(name)) older_.emplace(name, std::move(value));
    }
  }

  size_t generation_;
  std::function<bool(std::string_view)> release_;
  Map newer_;
  Map older_;
};

}  // namespace takens
