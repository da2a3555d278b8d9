#include "engine/shard.h"

#include "archive/archive.h"
#include "engine/job_price.h"
#include "engine/job_request.h"

namespace takens {
namespace {

// Outside lockstep, a shorter input is over too soon for a query to need answering inside it.
constexpr size_t kLongInputSamples = 4096;

void AddToProgress(uint64_t id, const BackfillReport& part, std::optional<BackfillProgress>& progress) {
  if (!progress || progress->id != id) progress = BackfillProgress{id};
  BackfillReport& sum = progress->report;
  sum.kept += part.kept;
  sum.too_old += part.too_old;
  sum.overlapping += part.overlapping;
  sum.unusable += part.unusable;
  if (!part.refusal.empty()) sum.refusal = part.refusal;
}

void KeepSmallerForm(Resident& resident) {
  if (resident.stream && resident.jobs == 0 && resident.stream->origin() <= FirstInput::kMaxSteps) {
    resident.stream.reset();
  } else {
    resident.first_input.reset();
  }
}

HistoryTail TailOf(const Stream& stream, size_t steps) {
  const History& history = stream.history();
  const auto kept = static_cast<ptrdiff_t>(std::min(steps, history.size()));
  return {{history.values().end() - kept, history.values().end()},
          {history.slots().end() - kept, history.slots().end()},
          history.end(),
          stream.settings().counter};
}

}  // namespace

Shard::Shard(ShardContext& context)
    : context_(context),
      strand_(std::bind_front(&Shard::Apply, this), context.sink, context.training() == Training::kLockstep) {
}

void Shard::Apply(Order& order, const Input& input, bool superseded) {
  Resident& resident = *order.resident;
  const bool live = order.kind == Order::Kind::kInput || order.kind == Order::Kind::kConfigure;
  const bool is_first = !resident.stream && !resident.first_input;
  bool forecast_due = false;
  events_.clear();
  if (order.weight > Backlog::kTurnWeight) context_.sink.EndBurst();

  if (order.kind == Order::Kind::kImport) Import(resident, *order.snapshot);
  if (!resident.stream) resident.stream = MakeStream(resident);
  if (order.kind == Order::Kind::kConfigure) {
    Configure(resident);
  } else if (order.kind != Order::Kind::kImport) {
    resident.first_input.reset();
    const UnusedSamples before =
        input.samples.reset ? UnusedSamples() : UnusedOf(resident.stream->counters());
    forecast_due = Feed(resident, input, live);
    if (input.receipt != 0) resident.receipt = input.receipt;
    if (live && resident.stream) tally_.NoteUnused(before, UnusedOf(resident.stream->counters()));
    if (is_first && input.kind == InputKind::kSamples &&
        input.samples.values.size() <= FirstInput::kMaxSteps) {
      resident.first_input.emplace(input.samples);
    }
  }

  if (live && Publish(resident, forecast_due, superseded) && input.samples.arrival_ns) {
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    tally_.NoteLatency(now.count() - *input.samples.arrival_ns);
  }
  if (resident.stream) {
    if (live && !superseded) RequestDueJobs(order.resident);
    ShareStanding(resident);
  }
  if (resident.first_input) KeepSmallerForm(resident);
  resident.applied_orders.store(resident.applied_orders + 1, std::memory_order_release);
}

Stream Shard::MakeStream(const Resident& resident) const {
  Stream stream(context_.SettingsFor(resident.name), context_.training());
  std::vector<Event> published_before;
  if (resident.first_input) stream.Add(resident.first_input->samples(), published_before);
  return stream;
}

void Shard::Import(Resident& resident, const Snapshot& snapshot) {
  ++resident.life;
  try {
    LoadSnapshot(snapshot, context_.training(), resident);
  } catch (const DamagedState& damage) {
    NoteLoss(resident,
             std::string(resident.stream ? "its saved models cannot be read, so it retrains: "
                                         : "its saved history cannot be read, so it starts afresh: ") +
                 damage.what());
  }
  if (snapshot.skipped_forecasts == 0) return;
  if (!resident.stream) resident.stream = MakeStream(resident);
  resident.first_input.reset();
  resident.stream->SkipForecasts(snapshot.skipped_forecasts);
}

void Shard::Configure(Resident& resident) {
  const StreamSettings settings = context_.SettingsFor(resident.name);
  if (settings == resident.stream->settings()) return;
  resident.stream->Configure(settings, events_);
  NoteUnrecordedChange(resident);
}

bool Shard::Feed(Resident& resident, const Input& input, bool live) {
  Stream& stream = *resident.stream;
  resident.position = input.position;
  if (input.samples.reset) {
    ++resident.life;
    stream.Reset(events_);
  }
  Samples samples = input.samples;
  samples.reset = false;

  switch (input.kind) {
    case InputKind::kSamples:
      return Add(resident, samples);
    case InputKind::kTick:
      return stream.Tick(samples.arrival_ns.value_or(0), events_);
    case InputKind::kBackfill:
      if (const BackfillReport report = stream.Backfill(samples); live) {
        AddToProgress(input.backfill_id, report, resident.backfill);
        context_.sink.OnBackfill(resident.name, report);
      }
      return false;
    case InputKind::kDrop:
      ++resident.life;
      resident.stream.reset();
      return false;
  }
  return false;
}

bool Shard::Add(Resident& resident, const Samples& samples) {
  Stream& stream = *resident.stream;
  const bool lockstep = context_.training() == Training::kLockstep;
  if (!lockstep && samples.values.size() < kLongInputSamples) return stream.Add(samples, events_);

  interrupted_.resident = &resident;
  interrupted_.has_forecast = stream.can_predict();
  if (interrupted_.has_forecast) stream.Predict(interrupted_.forecast);
  interrupted_.forecast.origin = stream.origin();

  // Other streams' orders may run in a pause, with events of their own.
  std::vector<Event> events = std::move(events_);
  bool paused = false;
  bool abandoned = false;
  const bool forecast_due = stream.Add(samples, events, [&] {
    paused = true;
    abandoned = !strand_.Pause();
    return !abandoned;
  });
  interrupted_.resident = nullptr;
  events_ = std::move(events);

  if (abandoned) {
    // Its last checkpoint and the journal still hold all of it.
    resident.stream.reset();
    events_.clear();
    return false;
  }
  // Replay would train the same models, but it would take as long again.
  if (paused && lockstep) NoteUnrecordedChange(resident);
  return forecast_due;
}

bool Shard::Publish(Resident& resident, bool forecast_due, bool superseded) {
  for (const Event& event : events_) {
    event_count_.fetch_add(1, std::memory_order_relaxed);
    context_.sink.OnEvent(resident.name, event);
  }
  // A superseded forecast is only put off, since the orders that follow may bring no newer one.
  const bool owed = resident.forecast_owed;
  const bool stands = owed && !forecast_due && resident.stream && resident.stream->can_predict();
  if (owed && !stands) skip_count_.fetch_add(1, std::memory_order_relaxed);
  resident.forecast_owed = superseded && (forecast_due || stands);
  if (superseded || !(forecast_due || stands)) return false;

  resident.stream->Predict(forecast_);
  forecast_count_.fetch_add(1, std::memory_order_relaxed);
  context_.sink.OnForecast(resident.name, forecast_);
  return true;
}

void Shard::RequestDueJobs(const std::shared_ptr<Resident>& resident) {
  if (!context_.trainer) return;
  for (const JobCost cost : {JobCost::kCheap, JobCost::kCostly}) {
    bool& waiting = resident->job_waiting[static_cast<size_t>(cost)];
    if (waiting || !resident->stream->JobDue(cost)) continue;
    // What a costly job is worth shows only once the stream has its first models.
    if (cost == JobCost::kCostly && resident->jobs > 0 && !resident->stream->warmed_up()) continue;
    waiting = true;
    ++resident->jobs;
    context_.trainer->Request(cost, JobPrice(*resident->stream, cost),
                              std::make_unique<JobRequest>(*this, resident, cost));
  }
}

std::unique_ptr<TrainingJob> Shard::TakeJob(Resident& resident, JobCost cost) {
  resident.job_waiting[static_cast<size_t>(cost)] = false;
  return resident.stream && resident.stream->JobDue(cost) ? resident.stream->TakeJob(cost) : nullptr;
}

void Shard::FinishJob(const std::shared_ptr<Resident>& resident, TrainingJob* job) {
  --resident->jobs;
  if (!resident->stream) return;
  if (job) {
    resident->stream->Adopt(*job);
    NoteUnrecordedChange(*resident);
  }
  RequestDueJobs(resident);
  ShareStanding(*resident);
}

void Shard::ShareStanding(Resident& resident) {
  const Standing cold = resident.jobs > 0 ? Standing::kColdInTraining : Standing::kCold;
  resident.standing.store(resident.stream->warmed_up() ? Standing::kWarm : cold, std::memory_order_relaxed);
  if (context_.training() == Training::kLockstep) return;
  const int64_t next_tick_ns = resident.stream->next_tick_ns().value_or(kNeverNs);
  resident.next_tick_ns = next_tick_ns;
  context_.AskForTick(next_tick_ns);
}

void Shard::NoteUnrecordedChange(const Resident& resident) const {
  if (context_.recorder) context_.recorder->NoteUnrecordedChange(resident.name);
}

void Shard::NoteLoss(const Resident& resident, const std::string& what) {
  ++loss_count_;
  context_.sink.OnLoss(resident.name, what);
  NoteUnrecordedChange(resident);
}

std::optional<StreamReport> Shard::Report(const Resident& resident, bool with_forecast,
                                          size_t history_steps) const {
  if (!resident.stream && !resident.first_input) return std::nullopt;
  std::optional<Stream> remade;
  const Stream& stream = resident.stream ? *resident.stream : remade.emplace(MakeStream(resident));
  StreamReport report{resident.name, stream.status(), resident.jobs > 0, resident.backfill};
  report.receipt = resident.receipt;
  report.levels = stream.settings().levels;
  if (history_steps > 0) report.history = TailOf(stream, history_steps);
  if (interrupted_.resident == &resident) {
    // Nobody should take the input for done, or see a forecast that its training is about to change.
    report.status.origin = interrupted_.forecast.origin;
    report.training |= context_.training() == Training::kLockstep;
    if (with_forecast && interrupted_.has_forecast) report.forecast = interrupted_.forecast;
  } else if (with_forecast && stream.can_predict()) {
    stream.Predict(report.forecast.emplace());
  }
  return report;
}

std::optional<Glance> Shard::GlanceAt(const Resident& resident) const {
  const auto has_alarm = [](const StreamSettings& settings) {
    return settings.alarm_above || settings.alarm_below;
  };
  if (resident.stream)
    return Glance{resident.name, resident.stream->state(), has_alarm(resident.stream->settings())};
  if (!resident.first_input) return std::nullopt;
  return Glance{resident.name, StreamState::kWarmingUp, has_alarm(context_.SettingsFor(resident.name))};
}

void Shard::AddCounts(EngineCounters& counters) const {
  tally_.AddCounts(counters);
  counters.queued_inputs += strand_.queued();
  counters.forecasts += forecast_count_;
  counters.skipped_forecasts += skip_count_;
  counters.events += event_count_;
  counters.damaged_streams += loss_count_;
}

}  // namespace takens
