#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/capacity.h"
#include "engine/command.h"
#include "engine/directory.h"
#include "engine/shard_context.h"
#include "engine/silence_clock.h"

namespace takens {

// Decides which streams exist, and which of them are in memory. Not thread-safe.
//
// A new name needs room, which an idle stream may give up. A known one is never refused: if waking it leaves
// too much in memory, others sleep in its place.
class Residency {
 public:
  using Entry = std::shared_ptr<StreamEntry>;

  // How it acts on a stream. Both queue a command, and `submit` records it first and then calls NoteInput.
  struct Actions {
    std::function<void(const Entry&, const Input&)> submit;
    std::function<void(const Entry&, Command::Kind)> order;
  };

  Residency(const EngineOptions& options, ShardContext& context, Directory& directory, Actions actions);

  // For a name that is new or was forgotten. A `live` one may be refused.
  Admission Admit(std::string_view name, bool live, Entry& entry);
  // Call once the input is queued.
  void NoteInput(StreamEntry& entry, const Input& input, bool live, EngineClock::TimePoint now);
  // Returns whether the stream is to sleep as soon as it is loaded.
  bool NoteImport(StreamEntry& entry, const SnapshotNotes& notes, size_t series_bytes);
  // Returns whether the new settings wake the stream.
  bool NoteSettings(StreamEntry& entry);

  // Call a few times a second.
  void Tend(const MemoryState& memory);
  // Call after each live input, so that a flood of names cannot outrun the sweeps that displace them.
  void KeepUpWithNames();

  std::vector<std::string> TakeDeleted() { return std::exchange(deleted_, {}); }
  SilenceClock& silence() { return silence_; }
  void AddCounts(EngineCounters& counters) const;

 private:
  Admission MakeRoom(const Footprint& footprint);
  void RunSweep(EngineClock::TimePoint now);
  bool MaySleep(const StreamSettings& settings) const { return context_.shelf != nullptr && !settings.hold; }
  Footprint FootprintOf(const StreamSettings& settings) const;
  void Move(StreamEntry& entry, Residence residence);
  void ReadSettings(StreamEntry& entry, const StreamSettings& settings) const;
  // Returns false if the shelf has no room.
  bool Sleep(const Entry& entry);
  // Ends its open events. With `why`, the log tells.
  void Delete(const Entry& entry, InputKind how, std::string_view why);
  void SleepUntilRestFit(const StreamEntry* except);
  void ShedAsLastResort(EngineClock::TimePoint now);
  void NoteShortage();

  ShardContext& context_;
  Directory& directory_;
  const Actions actions_;
  Capacity capacity_;
  SilenceClock silence_;

  size_t new_names_ = 0;  // Admitted since the last sweep.
  EngineClock::TimePoint next_sweep_;
  std::optional<EngineClock::TimePoint> next_shedding_;  // While memory stays near its limit.
  EngineClock::TimePoint short_of_memory_until_;
  std::vector<std::string> deleted_;
  uint64_t evicted_streams_ = 0;
  uint64_t forgotten_streams_ = 0;
};

}  // namespace takens
