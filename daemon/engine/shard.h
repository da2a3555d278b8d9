#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "engine/counters.h"
#include "engine/report.h"
#include "engine/shard_context.h"
#include "engine/strand.h"
#include "engine/survey.h"
#include "engine/tally.h"

namespace takens {

// Carries out the orders for a share of the streams, and hands on what comes of them: forecasts and events
// to the sink, jobs to the trainer.
class Shard {
 public:
  explicit Shard(ShardContext& context);

  Strand& strand() { return strand_; }
  void AddCounts(EngineCounters& counters) const;

  // Only from a task or a peek on the strand. Empty if the stream does not exist at present.
  std::optional<StreamReport> Report(const Resident& resident, bool with_forecast,
                                     size_t history_steps = 0) const;
  std::optional<Glance> GlanceAt(const Resident& resident) const;
  // These only from a task.
  static std::unique_ptr<TrainingJob> TakeJob(Resident& resident, JobCost cost);
  // Follows each TakeJob. `job` is null if there is nothing to adopt.
  void FinishJob(const std::shared_ptr<Resident>& resident, TrainingJob* job);

 private:
  // How a stream stood before the long input that it is part of the way through.
  struct Interrupted {
    const Resident* resident = nullptr;
    bool has_forecast = false;
    Forecast forecast;
  };

  void Apply(Order& order, const Input& input, bool superseded);
  Stream MakeStream(const Resident& resident) const;
  void Import(Resident& resident, const Snapshot& snapshot);
  void Configure(Resident& resident);
  // These two return whether a forecast fell due.
  bool Feed(Resident& resident, const Input& input, bool live);
  bool Add(Resident& resident, const Samples& samples);
  // Returns whether a forecast went out.
  bool Publish(Resident& resident, bool forecast_due, bool superseded);
  void RequestDueJobs(const std::shared_ptr<Resident>& resident);
  void ShareStanding(Resident& resident);
  void NoteUnrecordedChange(const Resident& resident) const;
  void NoteLoss(const Resident& resident, const std::string& what);

  ShardContext& context_;
  std::vector<Event> events_;
  Forecast forecast_;
  Interrupted interrupted_;

  std::atomic<uint64_t> forecast_count_ = 0;
  std::atomic<uint64_t> skip_count_ = 0;
  std::atomic<uint64_t> event_count_ = 0;
  std::atomic<uint64_t> loss_count_ = 0;
  Tally tally_;

  Strand strand_;  // Last, so that its thread ends first.
};

}  // namespace takens
