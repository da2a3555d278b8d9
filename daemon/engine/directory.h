#pragma once

#include <chrono>
#include <memory>
#include <random>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/resident.h"

namespace takens {

// The streams by name, and the rule for which of them gives way at the stream limit. Not thread-safe.
class Directory {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Directory(size_t shards) : shards_(shards) {}

  // Null if there is none.
  std::shared_ptr<Resident> Find(std::string_view name) const;
  std::shared_ptr<Resident> Add(std::string_view name);
  void Remove(Resident& resident);
  void NoteHeard(Resident& resident, const Samples& samples, Clock::time_point now);

  // A stream that never warmed up, has nothing queued, and was either heard only once or has been silent for
  // 5 s and for four times its usual interval. Null if a bounded search finds none.
  std::shared_ptr<Resident> FindIdle(Clock::time_point now);

  size_t size() const { return residents_.size(); }

  template <class Visitor>
  void ForEach(Visitor visit) const {
    for (const auto& [name, resident] : residents_) visit(resident);
  }

 private:
  void AddCandidate(Resident& resident);
  void RemoveCandidate(Resident& resident);

  size_t shards_;
  size_t next_shard_ = 0;
  std::unordered_map<std::string_view, std::shared_ptr<Resident>> residents_;
  std::vector<Resident*> candidates_;  // Those not yet found to be warm.
  std::minstd_rand random_;
};

}  // namespace takens
