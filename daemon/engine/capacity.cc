#include "engine/capacity.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace takens {
namespace {

// What a limit must cover beside the streams, as measured under floods: the program itself, the allocator's
// waste, and the queues, checkpoints and HTTP responses, which are smaller for a small fleet.
constexpr size_t kProgramBytes = size_t{16} << 20;
constexpr size_t kPartsPerWaste = 12;
constexpr size_t kPartsPerBuffers = 3;
constexpr size_t kMostBufferBytes = size_t{256} << 20;

constexpr size_t kPartsPerLastMargin = 20;  // Beyond a full fleet at its busiest.
constexpr size_t kPartsPerDormant = 4;      // So that sleepers cannot crowd live streams out.

size_t StreamsShare(size_t limit_bytes) {
  const size_t rest = kProgramBytes + limit_bytes / kPartsPerWaste +
                      std::min(limit_bytes / kPartsPerBuffers, kMostBufferBytes);
  return limit_bytes - std::min(rest, limit_bytes);
}

size_t ReservedSteps(const Footprint& footprint) {
  return std::min(footprint.full_steps, footprint.most_steps_ahead);
}

Usage UsageOf(const StreamEntry& entry) {
  const auto dormant = [](Usage usage, size_t bytes) {
    usage.held_bytes = usage.reserved_bytes = usage.dormant_bytes = bytes;
    return usage;
  };
  const Footprint& footprint = entry.footprint;
  if (entry.residence == Residence::kForgotten) return dormant({.forgotten = 1}, Footprint::ForgottenBytes());
  if (entry.residence == Residence::kAsleep)
    return dormant({.asleep = 1, .shelved_bytes = entry.snapshot_bytes}, footprint.AsleepBytes());
  const size_t known_steps = entry.history_capacity.load(std::memory_order_relaxed);
  const size_t full_steps = known_steps > 0 ? known_steps : footprint.full_steps;
  const size_t steps = entry.history_steps.load(std::memory_order_relaxed);
  const size_t reserved_steps = std::min(full_steps, std::max(steps, footprint.most_steps_ahead));
  const size_t unforeseen_bytes = entry.unforeseen_bytes.load(std::memory_order_relaxed);
  return {.awake = 1,
          .held_bytes = footprint.AwakeBytes(steps) + unforeseen_bytes,
          .reserved_bytes = footprint.AwakeBytes(reserved_steps) + unforeseen_bytes,
          .training_bytes = footprint.TrainingBytes(reserved_steps)};
}

}  // namespace

Capacity::Capacity(const EngineOptions& options, size_t shelf_bytes)
    : max_streams_(options.max_streams),
      max_dormant_(std::max(options.max_dormant, options.max_streams)),
      shelf_bytes_(shelf_bytes),
      training_threads_(options.lockstep ? options.threads
                                         : static_cast<size_t>(std::ceil(options.training_cores))) {}

void Capacity::Count(StreamEntry& entry) {
  const Usage now = UsageOf(entry);
  usage_.Replace(std::exchange(entry.usage, now), now);
  largest_job_bytes_ = std::max(largest_job_bytes_, now.training_bytes);
}

void Capacity::Discount(StreamEntry& entry) { usage_.Replace(std::exchange(entry.usage, {}), {}); }

size_t Capacity::share_bytes() const { return StreamsShare(memory_.stated_bytes); }

size_t Capacity::Workspace(size_t next_job_bytes) const {
  return std::min(training_threads_ * std::max(largest_job_bytes_, next_job_bytes),
                  usage_.training_bytes + next_job_bytes);
}

Admission Capacity::RoomFor(const Footprint& footprint) const {
  if (usage_.awake + usage_.asleep == 0) return Admission::kAccepted;
  const size_t steps = ReservedSteps(footprint);
  const size_t bytes =
      usage_.reserved_bytes + footprint.AwakeBytes(steps) + Workspace(footprint.TrainingBytes(steps));
  if (near_memory_limit() || bytes > share_bytes()) return Admission::kNoMemory;
  return usage_.awake < max_streams_ ? Admission::kAccepted : Admission::kTooManyStreams;
}

bool Capacity::CouldMakeRoomFor(const Footprint& footprint) const {
  const size_t steps = ReservedSteps(footprint);
  return !near_memory_limit() &&
         usage_.dormant_bytes + footprint.AwakeBytes(steps) + footprint.TrainingBytes(steps) <= share_bytes();
}

bool Capacity::memory_overbooked() const { return needed_bytes() > share_bytes(); }

bool Capacity::overfull() const {
  return usage_.awake > 1 && usage_.held_bytes > StreamsShare(memory_.limit_bytes);
}

bool Capacity::near_memory_limit() const {
  return memory_.used_bytes > memory_.limit_bytes - memory_.limit_bytes / kPartsPerLastMargin;
}

bool Capacity::too_many_dormant() const {
  return usage_.asleep + usage_.forgotten > max_dormant_ || usage_.shelved_bytes > shelf_bytes_ ||
         usage_.dormant_bytes > StreamsShare(memory_.limit_bytes) / kPartsPerDormant;
}

}  // namespace takens
