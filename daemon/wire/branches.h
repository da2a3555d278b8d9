#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace takens {

// The stream that each branch, TOPIC/NAME, was split from. Safe between threads.
class Branches {
 public:
  // An empty `trunk` says that the stream is no branch.
  void Set(std::string_view stream, std::string_view trunk) {
    const std::scoped_lock lock(mutex_);
    if (!trunk.empty()) {
      trunks_.insert_or_assign(std::string(stream), trunk);
    } else if (const auto found = trunks_.find(stream); found != trunks_.end()) {
      trunks_.erase(found);
    }
  }

  // Its trunk, that one's trunk, and so on.
  std::vector<std::string> TrunksOf(std::string_view stream) const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> trunks;
    for (auto found = trunks_.find(stream);
         found != trunks_.end() && found->second.size() < found->first.size();
         found = trunks_.find(found->second))
      trunks.push_back(found->second);
    return trunks;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> trunks_;
};

}  // namespace takens
