#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/intake.h"
#include "engine/shard.h"

namespace takens {

// Many streams, each created on first sight of its name. Any thread may call any method.
//
// A transport submits what it has read, a few hundred messages at most, and then flushes:
//
//   while (socket has a message) engine.Submit({.stream = name, .samples = {values, times_ns}});
//   engine.Flush();
class Engine {
 public:
  // `sink`, `clock` and `recorder`, which may be null, must outlive the engine.
  Engine(const EngineOptions& options, SettingsForName settings, Sink& sink, Recorder* recorder = nullptr,
         EngineClock& clock = EngineClock::System());
  ~Engine() { Stop(); }

  // Records and queues an input, without waiting. Nothing is sure to happen to it until Flush.
  Admission Submit(const Input& input) { return intake_.Submit(input); }
  // Starts on what was submitted. A little work runs on this thread, to save a hop, and the rest on the
  // shards' own. Then blocks while any queue is full, which is how a fast sender is slowed down.
  void Flush();
  // Tells the wall time, which `Samples::arrival_ns` is also on. Call it a few times a second. It is quick.
  void Tick(int64_t now_ns);
  // Tells the state of memory, and sees to silent streams. Call it as often, and once before any Import.
  void Tend(const MemoryState& memory);
  // Whether the stream is on the list, awake or asleep. It is quick.
  bool Has(std::string_view stream) const { return intake_.Has(stream); }
  // The streams that the engine has deleted by itself since the last call, and that have not come back.
  std::vector<std::string> TakeDeleted() { return intake_.TakeDeleted(); }
  // Brings new settings to every stream, before its next input.
  void Reconfigure(SettingsForName settings);
  // Brings the present settings to one stream, as after Import.
  void Configure(std::string_view stream) { intake_.Configure(stream); }
  // Finishes what is queued if that takes under half a second, and tells all work to end, but waits for none
  // that is slow to. Flush no longer blocks, Submit only records, and queries go on working.
  void Halt();
  // Halts, and waits for the threads.
  void Stop();

  // These wait for the stream's shard, for some milliseconds at most, so keep them off a transport's thread.
  std::optional<StreamReport> Report(std::string_view stream, size_t history_steps = 0);
  std::vector<StreamReport> ReportAll();  // In order of name.
  void Walk(const StreamVisitor& visitor);

  EngineCounters counters();
  // For a watchdog: false if a shard has had work since the previous call and has got nowhere with it.
  bool MadeProgress();
  // Flushes, and returns whether all that is queued was applied in time.
  bool Drain(std::chrono::milliseconds timeout);
  // Starts on what is queued. The result tells whether all that these streams have queued by now has been
  // applied, and the sink has had its output. That comes true even under a load that never lets them idle.
  std::function<bool()> Barrier(std::span<const std::string> streams);

  // Calls `receive` from any thread, between two of the stream's inputs. It must not call the engine. It gets
  // nothing if there is no such stream, or if Stop caught the stream part of the way through an input.
  void Export(std::string_view stream, std::function<void(std::optional<Snapshot>)> receive);
  // Queues a stream to replace any of its name. It keeps its saved settings until Reconfigure. No
  // limit refuses it, or an input in Replay.
  void Import(Snapshot snapshot) { intake_.Import(std::move(snapshot)); }
  // Like Submit, for an input from the journal: it is not recorded again, and publishes nothing.
  void Replay(const Input& input) { intake_.Replay(input); }
  void Drop(std::string_view stream);
  // For a store to keep. Resume it before any Import.
  SilenceClock::Record silence() { return intake_.silence(); }
  void ResumeSilence(const SilenceClock::Record& saved) { intake_.ResumeSilence(saved); }

 private:
  void WakeShards();

  ShardContext context_;
  std::deque<Shard> shards_;
  Intake intake_;
  std::atomic<uint64_t> input_waits_ = 0;
  std::once_flag halted_;
  std::once_flag stopped_;

  std::mutex watchdog_mutex_;
  std::vector<std::optional<uint64_t>> progress_seen_;  // Of each shard that had work when last asked.
};

}  // namespace takens
