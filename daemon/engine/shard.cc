#include "engine/shard.h"

#include <cassert>
#include <future>

#include "archive/archive.h"
#include "engine/job_price.h"

namespace takens {
namespace {

void AddToProgress(uint64_t id, const BackfillReport& part, std::optional<BackfillProgress>& progress) {
  if (!progress || progress->id != id) progress = BackfillProgress{id};
  BackfillReport& sum = progress->report;
  sum.kept += part.kept;
  sum.too_old += part.too_old;
  sum.overlapping += part.overlapping;
  sum.unusable += part.unusable;
  if (!part.refusal.empty()) sum.refusal = part.refusal;
}

void KeepSmallerForm(StreamEntry& entry) {
  if (entry.stream && entry.jobs == 0 && entry.stream->origin() <= FirstInput::kMaxSteps) {
    entry.stream.reset();
  } else {
    entry.first_input.reset();
  }
}

UnusedSamples UnusedOf(const Stream& stream) {
  const StreamCounters& counters = stream.counters();
  return {counters.missing_values, counters.duplicates, counters.stray_times, counters.glitches};
}

HistoryTail TailOf(const Stream& stream, size_t steps) {
  const History& history = stream.history();
  const auto kept = static_cast<ptrdiff_t>(std::min(steps, history.size()));
  return {stream.LatestValues(kept),
          {history.slots().end() - kept, history.slots().end()},
          history.end(),
          stream.settings().counter,
          stream.CalendarTimes(kept)};
}

}  // namespace

void Shard::Apply(Command& command, const Input& input, bool superseded) try {
  using Kind = Command::Kind;
  StreamEntry& entry = *command.entry;
  events_.clear();
  if (command.cost > Backlog::kTurnCost) context_.sink.EndBurst();

  if (command.kind == Kind::kImport) Import(entry, *command.snapshot);
  if (command.kind == Kind::kSleep) {
    Sleep(entry);
  } else if (entry.sleeper && command.kind == Kind::kConfigure) {
    ConfigureSleeper(entry);
  } else if (entry.forgotten_sequence && !input.starts_stream()) {
    entry.position = std::max(entry.position, input.position);
  } else if (!ApplyAwake(command, input, superseded)) {
    return;
  }
  entry.applied_commands.store(entry.applied_commands + 1, std::memory_order_release);
  if (!open_inputs_.empty()) CloseInput(entry);
} catch (const ShelfUnreadable&) {
  strand_.Postpone();
}

bool Shard::ApplyAwake(Command& command, const Input& input, bool superseded) {
  using Kind = Command::Kind;
  StreamEntry& entry = *command.entry;
  const Samples& samples = input.samples;
  const bool live = command.kind != Kind::kReplay && command.kind != Kind::kImport;
  Outcome outcome = Outcome::kNoForecast;

  if (entry.sleeper) Wake(entry, input, live);
  const bool is_first = !entry.stream && !entry.first_input && !entry.forgotten_sequence;
  EnsureStream(entry);
  if (command.kind == Kind::kInput || command.kind == Kind::kReplay) {
    entry.first_input.reset();
    const UnusedSamples before = samples.reset ? UnusedSamples() : UnusedOf(*entry.stream);
    outcome = Feed(entry, input, live);
    if (outcome == Outcome::kAbandoned) {
      Abandon(entry);
      return false;
    }
    if (live && entry.stream) counters_.CountUnused(before, UnusedOf(*entry.stream));
    if (is_first && input.kind == InputKind::kSamples && samples.values.size() <= FirstInput::kMaxSteps) {
      entry.first_input.emplace(samples);
    }
  } else if (command.kind == Kind::kConfigure) {
    Configure(entry);
  } else if (command.kind == Kind::kShed) {
    Shed(entry);
  } else if (command.kind == Kind::kWake && entry.first_input) {
    entry.first_input->asleep = false;
  }
  if (live) PublishEvents(entry);
  if (samples.partial) return false;

  if (input.receipt != 0) entry.receipt = input.receipt;
  if (live) PublishForecast(entry, outcome == Outcome::kForecastDue, superseded, samples.arrival_ns);
  if (entry.stream) {
    if (live && !superseded) RequestDueJobs(command.entry);
    SharePhase(entry);
  }
  if (entry.first_input) KeepSmallerForm(entry);
  return true;
}

Stream Shard::MakeStream(const StreamEntry& entry) const {
  Stream stream(context_.SettingsFor(entry.name), context_.policy.training);
  std::vector<Event> published_before;
  if (entry.first_input) stream.Add(entry.first_input->samples(), published_before);
  return stream;
}

void Shard::EnsureStream(StreamEntry& entry) const {
  if (entry.stream) return;
  entry.stream = MakeStream(entry);
  entry.stream->SkipForecasts(std::exchange(entry.forgotten_sequence, {}).value_or(0));
}

void Shard::Import(StreamEntry& entry, const Snapshot& snapshot) {
  pager_.Load(entry, snapshot);
  if (snapshot.skipped_forecasts == 0) return;
  if (entry.forgotten_sequence) {
    *entry.forgotten_sequence += snapshot.skipped_forecasts;
    return;
  }
  EnsureStream(entry);
  entry.first_input.reset();
  entry.stream->SkipForecasts(snapshot.skipped_forecasts);
}

void Shard::Configure(StreamEntry& entry) {
  const StreamSettings settings = context_.SettingsFor(entry.name);
  if (settings == entry.stream->settings()) return;
  entry.stream->Configure(settings, events_);
  pager_.NoteUnrecordedChange(entry);
}

void Shard::Shed(StreamEntry& entry) {
  if (entry.first_input || !entry.stream->MakeFinal()) return;
  pager_.NoteUnrecordedChange(entry);
  context_.sink.OnLoss(entry.name,
                       "memory is nearly full, so its settings and its guesses about time are final");
}

void Shard::Sleep(StreamEntry& entry) {
  if (entry.first_input && !entry.forecast_owed) {
    entry.first_input->asleep = true;
    if (!entry.saved) pager_.NoteUnrecordedChange(entry);
    return;
  }
  EnsureStream(entry);
  PublishForecast(entry, /*due=*/false, /*superseded=*/false, std::nullopt);
  SharePhase(entry);
  pager_.PageOut(entry, *Report(entry, /*with_forecast=*/true));
}

void Shard::Wake(StreamEntry& entry, const Input& input, bool live) {
  if (input.samples.reset || input.kind == InputKind::kDrop) {
    events_ = std::move(entry.sleeper->endings);
    entry.forgotten_sequence = entry.sleeper->report.status.sequence;
  } else {
    pager_.PageIn(entry);
    if (live && entry.stream) Configure(entry);
  }
  pager_.Release(entry);
}

// The saved stream takes new settings only when it wakes, unless they raise events, which must not come
// twice. So a reload writes little, and a mistaken one costs a sleeper nothing.
void Shard::ConfigureSleeper(StreamEntry& entry) {
  const StreamSettings settings = context_.SettingsFor(entry.name);
  if (settings == entry.sleeper->settings) return;
  pager_.PageIn(entry);
  EnsureStream(entry);
  entry.stream->Configure(settings, events_);
  entry.saved &= events_.empty();
  PublishEvents(entry);
  Sleep(entry);
}

void Shard::PublishEvents(const StreamEntry& entry) {
  for (const Event& event : events_) {
    counters_.Count(&EngineCounters::events);
    context_.sink.OnEvent(entry.name, event);
  }
}

Shard::Outcome Shard::Feed(StreamEntry& entry, const Input& input, bool live) {
  Stream& stream = *entry.stream;
  Samples samples = input.samples;
  entry.position = input.position;
  entry.saved = false;
  if (std::exchange(samples.reset, false)) {
    ++entry.generation;
    stream.Reset(events_);
  }
  switch (input.kind) {
    case InputKind::kSamples:
      return Add(entry, samples);
    case InputKind::kTick:
      return stream.Tick(samples.arrival_ns.value_or(0), events_) ? Outcome::kForecastDue
                                                                  : Outcome::kNoForecast;
    case InputKind::kBackfill:
      if (const BackfillReport report = stream.Backfill(samples); live) {
        AddToProgress(input.backfill_id, report, entry.backfill);
        context_.sink.OnBackfill(entry.name, report);
      }
      break;
    case InputKind::kForget:
      entry.forgotten_sequence = stream.sequence();
      entry.backfill.reset();
      entry.next_tick_ns = kNeverNs;
      entry.history_steps = 0;
      [[fallthrough]];
    case InputKind::kDrop:
      ++entry.generation;
      entry.stream.reset();
  }
  return Outcome::kNoForecast;
}

Shard::Outcome Shard::Add(StreamEntry& entry, const Samples& samples) {
  Stream& stream = *entry.stream;
  if (!samples.partial && context_.policy.inputs_are_quick) {
    return stream.Add(samples, events_) ? Outcome::kForecastDue : Outcome::kNoForecast;
  }
  const auto [place, is_new] = open_inputs_.try_emplace(&entry, OpenInput{.origin = stream.origin()});
  OpenInput& open = place->second;
  if (is_new && stream.can_predict()) stream.Predict(open.forecast.emplace());

  bool abandoned = false;
  const bool due = stream.Add(samples, events_, [&] {
    open.trains = true;
    abandoned = !strand_.AnswerQueries();
    return !abandoned;
  });
  if (abandoned) return Outcome::kAbandoned;
  // Replay would train the same models, but it would take as long again.
  if (open.trains) pager_.NoteUnrecordedChange(entry);
  return due ? Outcome::kForecastDue : Outcome::kNoForecast;
}

void Shard::CloseInput(StreamEntry& entry) {
  if (const auto closed = open_inputs_.extract(&entry)) {
    for (const Strand::Task& task : closed.mapped().waiting_tasks) task();
  }
}

void Shard::Post(std::shared_ptr<StreamEntry> entry, Strand::Task task) {
  strand_.Post([this, entry = std::move(entry), task = std::move(task)]() mutable {
    const auto open = open_inputs_.find(entry.get());
    open == open_inputs_.end() ? task() : open->second.waiting_tasks.push_back(std::move(task));
  });
}

void Shard::Export(const std::shared_ptr<StreamEntry>& entry,
                   std::function<void(std::optional<Snapshot>)> receive) {
  Post(entry, [this, entry, receive = std::move(receive)] { receive(pager_.SnapshotOf(*entry)); });
}

void Shard::AbandonOpenInputs() {
  strand_.Post([this] {
    while (!open_inputs_.empty()) Abandon(*open_inputs_.begin()->first);
  });
}

void Shard::Abandon(StreamEntry& entry) {
  entry.stream.reset();  // Its last checkpoint and the journal still hold all of it.
  CloseInput(entry);
}

void Shard::PublishForecast(StreamEntry& entry, bool due, bool superseded,
                            std::optional<int64_t> arrival_ns) {
  // A superseded forecast is only put off, since the commands that follow may bring no newer one.
  const bool stands = entry.forecast_owed && !due && entry.stream && entry.stream->can_predict();
  if (entry.forecast_owed && !stands) counters_.Count(&EngineCounters::skipped_forecasts);
  entry.forecast_owed = superseded && (due || stands);
  if (superseded || !(due || stands)) return;

  entry.stream->Predict(forecast_);
  counters_.Count(&EngineCounters::forecasts);
  context_.sink.OnForecast(entry.name, forecast_);
  if (arrival_ns) counters_.CountLatency(context_.clock.UnixTime().count() - *arrival_ns);
}

void Shard::RequestDueJobs(const std::shared_ptr<StreamEntry>& entry) {
  if (!context_.trainer) return;
  for (const JobCost cost : {JobCost::kCheap, JobCost::kCostly}) {
    bool& waiting = entry->job_waiting[static_cast<size_t>(cost)];
    if (waiting || !entry->stream->JobDue(cost)) continue;
    // What a costly job is worth shows only once the stream has its first models.
    if (cost == JobCost::kCostly && entry->jobs > 0 && !entry->stream->warmed_up()) continue;
    waiting = true;
    ++entry->jobs;
    context_.trainer->Enqueue(
        {cost, JobPrice(*entry->stream, cost), [=, this] { return TakeJob(entry, cost); }});
  }
}

Trainer::Assignment Shard::TakeJob(const std::shared_ptr<StreamEntry>& entry, JobCost cost) {
  const auto taken = std::make_shared<std::promise<std::pair<std::unique_ptr<TrainingJob>, uint32_t>>>();
  auto future = taken->get_future();
  Post(entry, [=] {
    entry->job_waiting[static_cast<size_t>(cost)] = false;
    const bool due = entry->stream && entry->stream->JobDue(cost);
    taken->set_value({due ? entry->stream->TakeJob(cost) : nullptr, entry->generation.load()});
  });
  auto [job, generation] = future.get();
  const auto wanted = [entry, then = generation] { return entry->generation == then; };
  return {std::move(job), wanted, [=, this](const std::shared_ptr<TrainingJob>& done) {
            Post(entry, [=, this] { FinishJob(entry, wanted() ? done.get() : nullptr); });
          }};
}

void Shard::FinishJob(const std::shared_ptr<StreamEntry>& entry, TrainingJob* job) {
  assert(entry->jobs > 0 && !open_inputs_.contains(entry.get()));
  --entry->jobs;
  if (!entry->stream) return;
  if (job) {
    entry->stream->Adopt(*job);
    pager_.NoteUnrecordedChange(*entry);
  }
  RequestDueJobs(entry);
  SharePhase(*entry);
}

void Shard::SharePhase(StreamEntry& entry) {
  using enum StreamEntry::Phase;
  entry.phase.store(entry.stream->warmed_up() ? kWarm
                    : entry.jobs > 0          ? kFirstTraining
                                              : kCold,
                    std::memory_order_relaxed);
  const History& history = entry.stream->history();
  entry.training.store(entry.jobs > 0, std::memory_order_relaxed);
  entry.sequence.store(entry.stream->sequence(), std::memory_order_relaxed);
  entry.history_steps.store(history.size(), std::memory_order_relaxed);
  entry.unforeseen_bytes.store(entry.stream->unforeseen_bytes(), std::memory_order_relaxed);
  entry.history_capacity.store(history.capacity(), std::memory_order_relaxed);
  const int64_t next_tick_ns = entry.stream->next_tick_ns().value_or(kNeverNs);
  entry.next_tick_ns = next_tick_ns;
  context_.AskForTick(next_tick_ns);
}

std::optional<StreamReport> Shard::Report(const StreamEntry& entry, bool with_forecast,
                                          size_t history_steps) const {
  if (entry.sleeper) {
    StreamReport report = entry.sleeper->report;
    if (!with_forecast) report.forecast.reset();
    if (const auto saved = history_steps > 0 ? pager_.Peek(entry) : std::nullopt)
      report.history = TailOf(*saved, history_steps);
    return report;
  }
  if (!entry.stream && !entry.first_input) return std::nullopt;
  std::optional<Stream> remade;
  const Stream& stream = entry.stream ? *entry.stream : remade.emplace(MakeStream(entry));
  StreamReport report{entry.name, stream.status(), entry.jobs > 0, entry.backfill};
  report.asleep = entry.first_input && entry.first_input->asleep;
  report.receipt = entry.receipt;
  report.levels = stream.settings().levels;
  if (history_steps > 0) report.history = TailOf(stream, history_steps);
  if (const auto open = open_inputs_.find(&entry); open != open_inputs_.end()) {
    // Nobody should take the input for done, or see a forecast that the rest of it is about to change.
    report.status.origin = open->second.origin;
    report.training |= open->second.trains;
    if (with_forecast) report.forecast = open->second.forecast;
  } else if (with_forecast && stream.can_predict()) {
    stream.Predict(report.forecast.emplace());
  }
  return report;
}

std::optional<StreamSummary> Shard::Summarize(const StreamEntry& entry) const {
  const auto summary = [&](StreamState state, const StreamSettings& settings) {
    return StreamSummary{entry.name, state, settings.alarm_above || settings.alarm_below};
  };
  if (entry.stream) return summary(entry.stream->state(), entry.stream->settings());
  if (entry.sleeper) return summary(entry.sleeper->report.status.state, entry.sleeper->settings);
  if (entry.first_input) return summary(StreamState::kWarmingUp, context_.SettingsFor(entry.name));
  return std::nullopt;
}

}  // namespace takens
