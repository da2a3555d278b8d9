#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "engine/admission.h"
#include "engine/directory.h"
#include "engine/residency.h"
#include "engine/shard.h"

namespace takens {

// The one door to the shards. Under one lock it applies the limits, records an input and queues it, so the
// journal holds just what was admitted, evictions included, in the order that each stream takes it.
class Intake {
 public:
  Intake(const EngineOptions& options, ShardContext& context, std::deque<Shard>& shards);

  Admission Submit(const Input& input);
  void Replay(const Input& input);
  void Import(Snapshot snapshot);
  void Configure(std::string_view stream);
  void ConfigureAll();
  // Submits a tick to each stream that needs one.
  void Tick(int64_t now_ns);
  void Tend(const MemoryState& memory);
  std::vector<std::string> TakeDeleted();
  SilenceClock::Record silence();
  void ResumeSilence(const SilenceClock::Record& saved);

  bool Has(std::string_view stream) const;
  std::shared_ptr<StreamEntry> Find(std::string_view stream) const;
  std::vector<std::shared_ptr<StreamEntry>> All() const;
  std::function<bool()> Barrier(std::span<const std::string> streams) const;
  EngineCounters counters() const;

 private:
  // These need the lock.
  bool IsListed(std::string_view stream) const;
  Admission Admit(Command::Kind kind, const Input& input);
  void Pass(Command::Kind kind, const std::shared_ptr<StreamEntry>& entry, Input input);
  void Reconfigure(const std::shared_ptr<StreamEntry>& entry);
  void Queue(Command command, const Input& input = {});

  ShardContext& context_;
  std::deque<Shard>& shards_;

  mutable std::mutex mutex_;
  Directory directory_;
  Residency residency_;
  EngineCounters counters_;
};

}  // namespace takens
