#include "forecast/forecaster.h"

#include "forecast/bench.h"
#include "forecast/committee.h"
#include "forecast/refit_job.h"
#include "forecast/refit_schedule.h"
#include "numerics/random.h"

namespace takens {

struct Forecaster::State {
  State(ForecastOptions given_options, History given_history)
      : options(std::move(given_options)),
        history(std::move(given_history)),
        committee(options, history.past()),
        steps(history.size()),
        schedules{RefitSchedule(JobCost::kCheap, 12),
                  RefitSchedule(JobCost::kCostly, options.learning.method == Method::kMlp ? 32 : 384)} {
    if (!options.learning.retrain_every) return;
    for (RefitSchedule& each : schedules) {
      each.Postpone();
      if (steps >= static_cast<uint64_t>(*options.learning.retrain_every)) each.Hasten(steps);
    }
  }

  RefitSchedule& schedule(JobCost cost) { return schedules[static_cast<size_t>(cost)]; }

  void NoteChange(uint64_t steps_ago) {
    // A second alarm soon after the first is the same change.
    if (changed_step > 0 && steps - steps_ago < changed_step + 256) return;
    changed_step = std::max<uint64_t>(steps - steps_ago, 1);
    committee.experience().Fade(0.5);
    cut = false;
    if (options.learning.retrain_every) return;
    for (RefitSchedule& each : schedules) each.NoteChange(steps);
  }

  void NoteAdvance(uint64_t slots) {
    const std::optional<int> every = options.learning.retrain_every;
    if (!every || history.end() % *every >= slots) return;
    for (RefitSchedule& each : schedules) each.Hasten(steps);
  }

  // The costly models to refit. Those that have not earned their keep leave the roster for a while.
  uint32_t PickCostly(Roster& roster) {
    const std::span<const ModelKind> kinds = Catalogue(options.learning.method);
    uint32_t models = 0;
    for (size_t m = 0; m < kinds.size(); ++m) {
      if (!kinds[m].costly()) continue;
      const bool fitted = roster.models[m] != nullptr;
      const bool useful =
          fitted && committee.MeanWeight(m) >= (kinds[m].role == Role::kSpecialist ? 0.45 : 0.06);
      if (options.learning.method != Method::kAuto || benches[m].Plays(fitted, useful)) {
        models |= 1U << m;
      } else {
        roster.models[m] = nullptr;
      }
    }
    return models;
  }

  ForecastOptions options;
  History history;
  Committee committee;
  uint64_t steps;  // Slots so far, leaving out long gaps.
  uint64_t changed_step = 0;
  bool cut = false;  // The fits have left out what came before that change.
  std::array<RefitSchedule, 2> schedules;
  std::array<uint64_t, 2> fitted_steps = {};
  std::array<Bench, kMostModels> benches;
  std::shared_ptr<const void> identity = std::make_shared<char>();
};

Forecaster::Forecaster(ForecastOptions options, History history)
    : state_(std::make_unique<State>(std::move(options), std::move(history))) {}
Forecaster::Forecaster(Forecaster&&) noexcept = default;
Forecaster& Forecaster::operator=(Forecaster&&) noexcept = default;
Forecaster::~Forecaster() = default;

void Forecaster::Append(double value, Slot slot) {
  State& s = *state_;
  s.history.Append(value, slot);
  ++s.steps;
  s.committee.Step(s.history.past(), std::exchange(ahead_, 0));
  s.NoteAdvance(1);
  if (const std::optional<uint64_t> onset = s.committee.experience().TakeChange()) {
    s.NoteChange(std::min(s.history.end() - *onset, s.steps));
  }
}

void Forecaster::AppendMissing(uint64_t count) {
  if (count == 0) return;
  state_->history.AppendMissing(count);
  state_->committee.NoteGap();
  state_->NoteAdvance(count);
}

void Forecaster::Revise(uint64_t index, double value, Slot slot) {
  state_->history.Revise(index, value, slot);
  state_->committee.NoteRevision(state_->history.past(), value, slot);
}

void Forecaster::ReplaceHistory(History history) {
  State& s = *state_;
  const uint64_t due = s.steps;
  s.steps += history.size();
  s.history = std::move(history);
  s.changed_step = 0;
  s.benches = {};
  s.committee.experience().Abandon();
  s.committee.Reread(s.history.past());
  for (RefitSchedule& schedule : s.schedules) {
    schedule.Hasten(due);
    schedule.ForceReview();
  }
}

void Forecaster::NoteChange() {
  state_->committee.Alert();
  state_->NoteChange(0);
}

double Forecaster::Expected() const { return state_->committee.expected(); }

void Forecaster::Predict(Prediction& out) const { state_->committee.Predict(state_->history.past(), out); }

size_t Forecaster::ErrorPaths(std::vector<double>& paths) const {
  return state_->committee.ErrorPaths(state_->history.past(), paths);
}

Accuracy Forecaster::accuracy() const { return state_->committee.accuracy(); }

bool Forecaster::JobDue(JobCost cost) const {
  if (cost == JobCost::kCostly && state_->options.learning.method == Method::kRidge) return false;
  return state_->schedule(cost).Due(state_->steps);
}

std::unique_ptr<TrainingJob> Forecaster::TakeJob(JobCost cost) {
  State& s = *state_;
  const LearningOptions& learning = s.options.learning;
  RefitSchedule& schedule = s.schedule(cost);
  const uint64_t age = s.steps - s.changed_step;
  RefitJob::Order order{.owner = s.identity,
                        .cost = cost,
                        .options = s.options,
                        .history = s.history,
                        .roster = s.committee.roster(),
                        .rehearse = !learning.retrain_every && schedule.Overtaken(s.steps, s.history.size()),
                        .step = s.steps,
                        .new_steps = s.steps - s.fitted_steps[static_cast<size_t>(cost)],
                        .changed_steps = s.changed_step > 0 ? age : 0,
                        .cut = s.cut,
                        .seed = numerics::Random(learning.seed).Next() + s.steps};
  order.review = schedule.Start(s.steps, age, s.history.size(), s.history.capacity());
  if (learning.retrain_every) schedule.Postpone();
  s.fitted_steps[static_cast<size_t>(cost)] = s.steps;

  if (cost == JobCost::kCostly) {
    if (order.rehearse) s.benches = {};
    order.models = s.PickCostly(order.roster);
  } else {
    const std::span<const ModelKind> kinds = Catalogue(learning.method);
    for (size_t m = 0; m < kinds.size(); ++m) order.models |= kinds[m].costly() ? 0 : 1U << m;
  }
  return std::make_unique<RefitJob>(std::move(order));
}

void Forecaster::Adopt(TrainingJob& job) {
  State& s = *state_;
  auto& refit = static_cast<RefitJob&>(job);
  if (refit.order().owner != s.identity) return;

  // The other job may have been adopted meanwhile, so only this one's models are taken.
  const bool costly = job.cost() == JobCost::kCostly;
  const std::span<const ModelKind> kinds = Catalogue(s.options.learning.method);
  Roster roster = s.committee.roster();
  for (size_t m = 0; m < kinds.size(); ++m) {
    if (kinds[m].costly() == costly) roster.models[m] = refit.roster().models[m];
  }
  if (!costly) {
    roster.sentinel = refit.roster().sentinel;
    roster.first_slot = refit.roster().first_slot;
  }
  if (const auto found = refit.found_change_step(); found && *found > s.changed_step) {
    s.changed_step = *found;
    s.schedule(JobCost::kCheap).Hasten(s.steps + (s.steps - *found));
  }
  if (!costly && refit.cut() && !std::exchange(s.cut, true)) {
    s.committee.experience().Restart();
    s.benches = {};
  }
  s.committee.Seat(roster, s.history.past(), std::move(refit.experience()));
  s.schedule(job.cost()).Finish(refit.helped());
}

void Forecaster::Unlearn() { *this = Forecaster(state_->options, std::move(state_->history)); }

const ForecastOptions& Forecaster::options() const { return state_->options; }
const History& Forecaster::history() const { return state_->history; }
const Model& Forecaster::naive_model(size_t index) const { return *state_->committee.roster().models[index]; }

void Forecaster::Transfer(Archive& archive) {
  State& s = *state_;
  archive(s.committee, s.steps, s.changed_step, s.cut, s.schedules, s.fitted_steps, s.benches);
}

}  // namespace takens
