#include "engine/directory.h"

#include <algorithm>

namespace takens {
namespace {

constexpr int kMaxProbes = 64;
constexpr Directory::Clock::duration kLeastSilence = std::chrono::seconds(5);
constexpr int kSilentIntervals = 4;

bool IsIdle(const Resident& resident, Directory::Clock::time_point now) {
  if (resident.times_heard <= 1) return true;
  const auto interval = (resident.last_heard - resident.first_heard) / int64_t(resident.times_heard - 1);
  return now - resident.last_heard >= std::max(kLeastSilence, kSilentIntervals * interval);
}

}  // namespace

std::shared_ptr<Resident> Directory::Find(std::string_view name) const {
  const auto found = residents_.find(name);
  return found == residents_.end() ? nullptr : found->second;
}

std::shared_ptr<Resident> Directory::Add(std::string_view name) {
  auto resident = std::make_shared<Resident>(name, next_shard_++ % shards_);
  residents_.emplace(resident->name, resident);
  AddCandidate(*resident);
  return resident;
}

void Directory::Remove(Resident& resident) {
  RemoveCandidate(resident);
  residents_.erase(residents_.find(resident.name));
}

void Directory::NoteHeard(Resident& resident, const Samples& samples, Clock::time_point now) {
  if (samples.reset) {
    resident.times_heard = 0;
    AddCandidate(resident);
  }
  if (samples.values.empty()) return;
  if (resident.times_heard++ == 0) resident.first_heard = now;
  resident.last_heard = now;
}

// The search starts at random. Taking the longest silent would, with more sensors than room, evict each one
// just before its second sample, and none would ever warm up.
std::shared_ptr<Resident> Directory::FindIdle(Clock::time_point now) {
  size_t index = random_();
  for (int probes = 0; probes < kMaxProbes && !candidates_.empty();) {
    index %= candidates_.size();
    Resident& resident = *candidates_[index];
    if (resident.applied_orders.load(std::memory_order_acquire) == resident.queued_orders) {
      const Standing standing = resident.standing.load(std::memory_order_relaxed);
      if (standing == Standing::kCold && IsIdle(resident, now)) return Find(resident.name);
      if (standing == Standing::kWarm) {
        RemoveCandidate(resident);
        continue;
      }
    }
    ++index;
    ++probes;
  }
  return nullptr;
}

void Directory::AddCandidate(Resident& resident) {
  if (resident.candidate_index) return;
  resident.candidate_index = candidates_.size();
  candidates_.push_back(&resident);
}

void Directory::RemoveCandidate(Resident& resident) {
  if (!resident.candidate_index) return;
  Resident* last = candidates_.back();
  candidates_[*resident.candidate_index] = last;
  last->candidate_index = resident.candidate_index;
  candidates_.pop_back();
  resident.candidate_index.reset();
}

}  // namespace takens
