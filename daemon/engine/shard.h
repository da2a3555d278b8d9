#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/pager.h"
#include "engine/report.h"
#include "engine/shard_context.h"
#include "engine/shard_counters.h"
#include "engine/strand.h"

namespace takens {

// Applies the commands for a share of the streams, and hands on what comes of them: forecasts and events to
// the sink, jobs to the trainer.
class Shard {
 public:
  explicit Shard(ShardContext& context)
      : context_(context), strand_(std::bind_front(&Shard::Apply, this), context) {}

  Strand& strand() { return strand_; }
  const ShardCounters& counters() const { return counters_; }
  // Runs a task on the strand, between two of this stream's inputs.
  void Post(std::shared_ptr<StreamEntry> entry, Strand::Task task);
  // As in Engine.
  void Export(const std::shared_ptr<StreamEntry>& entry,
              std::function<void(std::optional<Snapshot>)> receive);
  // Once the strand stops, discards each stream that is part of the way through an input.
  void AbandonOpenInputs();

  // Only from a task or a query on the strand. Empty if the stream does not exist at present.
  std::optional<StreamReport> Report(const StreamEntry& entry, bool with_forecast,
                                     size_t history_steps = 0) const;
  std::optional<StreamSummary> Summarize(const StreamEntry& entry) const;

 private:
  // An input that others may see part of the way through: between its slices, or while it trains.
  struct OpenInput {
    uint64_t origin = 0;  // These two are from before it.
    std::optional<Forecast> forecast;
    bool trains = false;
    std::vector<Strand::Task> waiting_tasks;
  };
  enum class Outcome : uint8_t { kNoForecast, kForecastDue, kAbandoned };

  void Apply(Command& command, const Input& input, bool superseded);
  // Returns whether the command is done.
  bool ApplyAwake(Command& command, const Input& input, bool superseded);
  Stream MakeStream(const StreamEntry& entry) const;
  void EnsureStream(StreamEntry& entry) const;
  void Import(StreamEntry& entry, const Snapshot& snapshot);
  void Configure(StreamEntry& entry);
  void Shed(StreamEntry& entry);
  void Sleep(StreamEntry& entry);
  void Wake(StreamEntry& entry, const Input& input, bool live);
  void ConfigureSleeper(StreamEntry& entry);
  void PublishEvents(const StreamEntry& entry);
  Outcome Feed(StreamEntry& entry, const Input& input, bool live);
  Outcome Add(StreamEntry& entry, const Samples& samples);
  void CloseInput(StreamEntry& entry);
  void Abandon(StreamEntry& entry);
  void PublishForecast(StreamEntry& entry, bool due, bool superseded, std::optional<int64_t> arrival_ns);
  void RequestDueJobs(const std::shared_ptr<StreamEntry>& entry);
  // From a thread of the trainer's.
  Trainer::Assignment TakeJob(const std::shared_ptr<StreamEntry>& entry, JobCost cost);
  void FinishJob(const std::shared_ptr<StreamEntry>& entry, TrainingJob* job);
  void SharePhase(StreamEntry& entry);

  ShardContext& context_;
  std::vector<Event> events_;
  Forecast forecast_;
  std::map<StreamEntry*, OpenInput, std::less<>> open_inputs_;
  ShardCounters counters_;
  Pager pager_{context_, counters_};
  Strand strand_;  // Last, so that its thread ends first.
};

}  // namespace takens
