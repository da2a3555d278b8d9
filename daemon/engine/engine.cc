#include "engine/engine.h"

#include <algorithm>

namespace takens {
namespace {

// Its shares of the daemon's two seconds to stop.
constexpr std::chrono::milliseconds kStopDrain{400};
constexpr std::chrono::milliseconds kLastCommandWait{100};
constexpr size_t kReportsPerQuery = 64;  // A shard serves its inputs between queries.

std::deque<Shard> MakeShards(int count, ShardContext& context) {
  std::deque<Shard> shards;
  for (int i = 0; i < std::max(count, 1); ++i) shards.emplace_back(context);
  return shards;
}

}  // namespace

Engine::Engine(const EngineOptions& options, SettingsForName settings, Sink& sink, Recorder* recorder,
               EngineClock& clock)
    : context_(options.lockstep ? kLockstepPolicy : kLivePolicy, clock, sink, recorder),
      shards_(MakeShards(options.threads, context_)),
      intake_(options, context_, shards_),
      progress_seen_(shards_.size()) {
  context_.SetSettings(std::move(settings));
  if (context_.policy.training != Training::kByJobs) return;
  context_.trainer.emplace(options.training_cores, clock, [this] {
    return std::ranges::any_of(shards_, [](Shard& shard) { return shard.strand().behind(); });
  });
}

void Engine::WakeShards() {
  for (Shard& shard : shards_) shard.strand().Start(/*may_claim=*/false);
}

void Engine::Drop(std::string_view stream) {
  Submit({.kind = InputKind::kDrop, .stream = stream});
  WakeShards();
}

void Engine::Flush() {
  Strand* claimed = nullptr;
  for (Shard& shard : shards_) {
    if (shard.strand().Start(/*may_claim=*/!claimed)) claimed = &shard.strand();
  }
  if (claimed) claimed->RunClaimed();

  bool waited = false;
  for (Shard& shard : shards_) waited |= shard.strand().WaitForRoom();
  if (waited) ++input_waits_;
  if (context_.recorder) context_.recorder->WaitForRoom();
}

bool Engine::Drain(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  WakeShards();
  return std::ranges::all_of(shards_, [&](Shard& shard) { return shard.strand().WaitUntilIdle(deadline); });
}

void Engine::Tick(int64_t now_ns) {
  intake_.Tick(now_ns);
  WakeShards();
}

void Engine::Tend(const MemoryState& memory) {
  intake_.Tend(memory);
  WakeShards();
}

void Engine::Reconfigure(SettingsForName settings) {
  context_.SetSettings(std::move(settings));
  intake_.ConfigureAll();
  WakeShards();
}

std::function<bool()> Engine::Barrier(std::span<const std::string> streams) {
  std::function<bool()> passed = intake_.Barrier(streams);
  WakeShards();
  return passed;
}

void Engine::Halt() {
  std::call_once(halted_, [this] {
    Drain(kStopDrain);
    if (context_.trainer) context_.trainer->RequestStop();
    for (Shard& shard : shards_) shard.strand().RequestStop();
    const auto deadline = std::chrono::steady_clock::now() + kLastCommandWait;
    for (Shard& shard : shards_) {
      shard.strand().WaitUntilStopped(deadline);
      shard.AbandonOpenInputs();
    }
  });
}

void Engine::Stop() {
  Halt();
  std::call_once(stopped_, [this] {
    // The shards first, since the trainer may be waiting for one.
    for (Shard& shard : shards_) shard.strand().Stop();
    if (context_.trainer) context_.trainer->Stop();
  });
}

std::optional<StreamReport> Engine::Report(std::string_view stream, size_t history_steps) {
  std::optional<StreamReport> report;
  if (const std::shared_ptr<StreamEntry> entry = intake_.Find(stream)) {
    Shard& shard = shards_[entry->shard];
    shard.strand().Query([&] { report = shard.Report(*entry, /*with_forecast=*/true, history_steps); });
  }
  return report;
}

std::vector<StreamReport> Engine::ReportAll() {
  std::vector<StreamReport> reports;
  const auto keep = [&](StreamReport&& report) {
    reports.push_back(std::move(report));
    return true;
  };
  Walk({.wants = [](const StreamSummary&) { return true; }, .take = keep, .with_forecasts = false});
  return reports;
}

void Engine::Walk(const StreamVisitor& visitor) {
  std::vector<std::shared_ptr<StreamEntry>> entries = intake_.All();
  std::ranges::sort(entries, {}, &StreamEntry::name);
  const size_t round = kReportsPerQuery * shards_.size();
  for (size_t first = 0; first < entries.size(); first += round) {
    std::vector<std::optional<StreamReport>> reports(std::min(round, entries.size() - first));
    for (size_t index = 0; index < shards_.size(); ++index) {
      Shard& shard = shards_[index];
      shard.strand().Query([&] {
        for (size_t i = 0; i < reports.size(); ++i) {
          const StreamEntry& entry = *entries[first + i];
          const auto summary = entry.shard == index ? shard.Summarize(entry) : std::nullopt;
          if (summary && visitor.wants(*summary)) reports[i] = shard.Report(entry, visitor.with_forecasts);
        }
      });
    }
    for (std::optional<StreamReport>& report : reports) {
      if (report && !visitor.take(*std::move(report))) return;
    }
  }
}

void Engine::Export(std::string_view stream, std::function<void(std::optional<Snapshot>)> receive) {
  const std::shared_ptr<StreamEntry> entry = intake_.Find(stream);
  if (!entry) return receive(std::nullopt);
  shards_[entry->shard].Export(entry, std::move(receive));
}

EngineCounters Engine::counters() {
  EngineCounters counters = intake_.counters();
  counters.input_waits = input_waits_;
  for (Shard& shard : shards_) {
    shard.counters().AddTo(counters);
    counters.queued_inputs += shard.strand().queued();
  }
  if (context_.trainer) context_.trainer->AddCounts(counters);
  return counters;
}

bool Engine::MadeProgress() {
  const std::lock_guard lock(watchdog_mutex_);
  bool all_moved = true;
  for (size_t i = 0; i < shards_.size(); ++i) {
    const Strand& strand = shards_[i].strand();
    const auto progress = strand.queued() > 0 ? std::optional(strand.progress()) : std::nullopt;
    all_moved &= !progress || progress != progress_seen_[i];
    progress_seen_[i] = progress;
  }
  return all_moved;
}

}  // namespace takens
