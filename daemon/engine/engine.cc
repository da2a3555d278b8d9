#include "engine/engine.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "engine/intake.h"
#include "engine/shard.h"
#include "engine/trainer.h"

namespace takens {
namespace {

constexpr std::chrono::milliseconds kStopDrain{400};
constexpr size_t kReportsPerPeek = 64;  // A shard serves its inputs between peeks.

std::unique_ptr<Trainer> MakeTrainer(const EngineOptions& options, std::function<bool()> must_yield) {
  if (options.lockstep) return nullptr;
  const double all_but_one = std::max(1.0, std::thread::hardware_concurrency() - 1.0);
  return std::make_unique<Trainer>(options.training_cores.value_or(all_but_one), std::move(must_yield));
}

std::deque<Shard> MakeShards(int count, ShardContext& context) {
  std::deque<Shard> shards;
  for (int i = 0; i < std::max(count, 1); ++i) shards.emplace_back(context);
  return shards;
}

}  // namespace

struct Engine::Parts {
  Parts(const EngineOptions& options, Sink& sink, Recorder* recorder)
      : trainer(MakeTrainer(options, [this] { return AnyBehind(); })),
        context(sink, recorder, trainer.get()),
        shards(MakeShards(options.threads, context)),
        intake(options.max_streams, context, shards),
        progress_seen(shards.size()) {}

  bool AnyBehind() {
    return std::ranges::any_of(shards, [](Shard& shard) { return shard.strand().behind(); });
  }

  void WakeShards() {
    for (Shard& shard : shards) shard.strand().Start(false);
  }

  std::unique_ptr<Trainer> trainer;
  ShardContext context;
  std::deque<Shard> shards;
  Intake intake;
  std::atomic<uint64_t> input_waits = 0;
  std::once_flag stopped;

  std::mutex watchdog_mutex;
  std::vector<std::optional<uint64_t>> progress_seen;  // Of each shard that had work when last asked.
};

Engine::Engine(const EngineOptions& options, SettingsForName settings, Sink& sink, Recorder* recorder)
    : parts_(std::make_unique<Parts>(options, sink, recorder)) {
  parts_->context.SetSettings(std::move(settings));
}

Engine::~Engine() { Stop(); }

Admission Engine::Submit(const Input& input) { return parts_->intake.Submit(input); }
void Engine::Replay(const Input& input) { parts_->intake.Replay(input); }
void Engine::Import(Snapshot snapshot) { parts_->intake.Import(std::move(snapshot)); }

void Engine::Drop(std::string_view stream) {
  Submit({.kind = InputKind::kDrop, .stream = stream});
  parts_->WakeShards();
}

void Engine::Flush() {
  // Under lockstep even one sample may start seconds of training.
  const bool may_claim = parts_->context.training() == Training::kByJobs;
  Strand* claimed = nullptr;
  for (Shard& shard : parts_->shards) {
    if (shard.strand().Start(may_claim && !claimed)) claimed = &shard.strand();
  }
  if (claimed) claimed->RunClaimed();

  bool waited = false;
  for (Shard& shard : parts_->shards) waited |= shard.strand().WaitForRoom();
  if (waited) ++parts_->input_waits;
  if (parts_->context.recorder) parts_->context.recorder->WaitForRoom();
}

bool Engine::Drain(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  parts_->WakeShards();
  return std::ranges::all_of(parts_->shards,
                             [&](Shard& shard) { return shard.strand().WaitUntilIdle(deadline); });
}

void Engine::Tick(int64_t now_ns) {
  parts_->intake.Tick(now_ns);
  parts_->WakeShards();
}

void Engine::Reconfigure(SettingsForName settings) {
  parts_->context.SetSettings(std::move(settings));
  parts_->intake.ConfigureAll();
  parts_->WakeShards();
}

void Engine::Configure(std::string_view stream) { parts_->intake.Configure(stream); }

Milestone Engine::Mark(std::span<const std::string> streams) {
  Milestone milestone = parts_->intake.Mark(streams);
  parts_->WakeShards();
  return milestone;
}

void Engine::Stop() {
  std::call_once(parts_->stopped, [this] {
    Drain(kStopDrain);
    // The shards first, since a trainer may be waiting for one.
    for (Shard& shard : parts_->shards) shard.strand().Stop();
    if (parts_->trainer) parts_->trainer->Stop();
  });
}

std::optional<StreamReport> Engine::Report(std::string_view stream, size_t history_steps) {
  std::optional<StreamReport> report;
  if (const std::shared_ptr<Resident> resident = parts_->intake.Find(stream)) {
    Shard& shard = parts_->shards[resident->shard];
    shard.strand().Peek([&] { report = shard.Report(*resident, /*with_forecast=*/true, history_steps); });
  }
  return report;
}

std::vector<StreamReport> Engine::ReportAll() {
  std::vector<std::shared_ptr<Resident>> residents = parts_->intake.All();
  std::ranges::sort(residents, {}, [](const auto& resident) { return resident->shard; });
  std::vector<StreamReport> reports;
  reports.reserve(residents.size());
  for (size_t next = 0; next < residents.size();) {
    const size_t index = residents[next]->shard;
    const size_t end = std::min(next + kReportsPerPeek, residents.size());
    Shard& shard = parts_->shards[index];
    shard.strand().Peek([&] {
      for (; next < end && residents[next]->shard == index; ++next) {
        if (auto report = shard.Report(*residents[next], /*with_forecast=*/false)) {
          reports.push_back(std::move(*report));
        }
      }
    });
  }
  std::ranges::sort(reports, {}, &StreamReport::stream);
  return reports;
}

void Engine::Walk(const Survey& survey) {
  std::vector<std::shared_ptr<Resident>> residents = parts_->intake.All();
  std::ranges::sort(residents, {}, &Resident::name);
  const size_t round = kReportsPerPeek * parts_->shards.size();
  for (size_t first = 0; first < residents.size(); first += round) {
    std::vector<std::optional<StreamReport>> reports(std::min(round, residents.size() - first));
    for (size_t index = 0; index < parts_->shards.size(); ++index) {
      Shard& shard = parts_->shards[index];
      shard.strand().Peek([&] {
        for (size_t i = 0; i < reports.size(); ++i) {
          const Resident& resident = *residents[first + i];
          const std::optional<Glance> glance =
              resident.shard == index ? shard.GlanceAt(resident) : std::nullopt;
          if (glance && survey.wants(*glance)) reports[i] = shard.Report(resident, /*with_forecast=*/true);
        }
      });
    }
    for (const std::optional<StreamReport>& report : reports) {
      if (report && !survey.take(*report)) return;
    }
  }
}

void Engine::Export(std::string_view stream, std::function<void(std::optional<Snapshot>)> receive) {
  const std::shared_ptr<Resident> resident = parts_->intake.Find(stream);
  if (!resident) return receive(std::nullopt);
  parts_->shards[resident->shard].strand().Post(
      [resident, receive = std::move(receive)] { receive(TakeSnapshot(*resident)); });
}

EngineCounters Engine::counters() const {
  EngineCounters counters{.input_waits = parts_->input_waits};
  parts_->intake.AddCounts(counters);
  for (const Shard& shard : parts_->shards) shard.AddCounts(counters);
  if (parts_->trainer) parts_->trainer->AddCounts(counters);
  return counters;
}

bool Engine::MadeProgress() {
  const std::lock_guard lock(parts_->watchdog_mutex);
  bool all_moved = true;
  for (size_t i = 0; i < parts_->shards.size(); ++i) {
    const Strand& strand = parts_->shards[i].strand();
    const std::optional<uint64_t> progress =
        strand.queued() > 0 ? std::optional(strand.progress()) : std::nullopt;
    all_moved &= !progress || progress != parts_->progress_seen[i];
    parts_->progress_seen[i] = progress;
  }
  return all_moved;
}

}  // namespace takens
