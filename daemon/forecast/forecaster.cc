#include "forecast/forecaster.h"

#include <cassert>
#include <utility>

#include "forecast/fitted_steps.h"
#include "forecast/refit_job.h"
#include "numerics/random.h"

namespace takens {
namespace {

// All tuned, in steps.
constexpr uint64_t kFirstCheapFit = 12;
constexpr uint64_t kFirstCostlyFit = 384;
constexpr uint64_t kFirstRequestedFit = 32;  // Of a costly model that the user named.
constexpr uint64_t kSameChangeWithin = 256;

}  // namespace

Forecaster::Forecaster(ForecastOptions options, const History& history)
    : options_(std::move(options)),
      history_(&history),
      costly_(ModelsWith(options_.kinds(), &ModelTraits::costly)),
      ensemble_(options_, history.table()),
      schedules_{RefitSchedule(JobCost::kCheap, kFirstCheapFit),
                 RefitSchedule(JobCost::kCostly, ModelsWith(options_.kinds(), &ModelTraits::requested).any()
                                                     ? kFirstRequestedFit
                                                     : kFirstCostlyFit)},
      steps_(history.size()) {
  if (!options_.learning.retrain_every) return;
  for (RefitSchedule& each : schedules_) {
    each.Postpone();
    if (steps_ >= static_cast<uint64_t>(*options_.learning.retrain_every)) each.Hasten(steps_);
  }
}

void Forecaster::OnAppend() {
  ++steps_;
  if (ensemble_.OnAppend(history_->table(), std::exchange(ahead_, 0))) NoteChange();
  NoteSlots(1);
}

void Forecaster::OnGap(uint64_t count) {
  ensemble_.OnGap();
  NoteSlots(count);
}

void Forecaster::NoteSlots(uint64_t count) {
  const std::optional<int> every = options_.learning.retrain_every;
  if (!every || history_->end() % *every >= count) return;
  for (RefitSchedule& each : schedules_) each.Hasten(steps_);
}

void Forecaster::OnResize() {
  for (RefitSchedule& each : schedules_) {
    each.Hasten(steps_);
    each.ForceReview();
  }
  steps_ += history_->size();
  changed_step_ = 0;
  ensemble_.OnResize(history_->table());
}

void Forecaster::NoteChange() {
  ensemble_.Adapt();
  if (changed_step_ > 0 && steps_ < changed_step_ + kSameChangeWithin) return;
  changed_step_ = std::max<uint64_t>(steps_, 1);
  truncated_ = false;
  ensemble_.WakePrior();
  if (options_.learning.retrain_every) return;
  for (RefitSchedule& each : schedules_) each.NoteChange(steps_);
}

std::vector<std::vector<double>> Forecaster::ForecastNaively() const {
  std::vector<double> fallback(options_.horizon, Expected());
  std::vector<double> spreads(options_.horizon);
  const size_t place = FindModel(options_.kinds(), &ModelTraits::fallback);
  ensemble_.members()[place].model->Forecast(history_->table(), {}, {fallback, spreads});
  std::vector<std::vector<double>> forecasts;
  for (const Member& member : ensemble_.members()) {
    if (!member.kind->traits.naive) continue;
    std::vector<double>& values = forecasts.emplace_back(fallback.size());
    const size_t answered = member.model->Forecast(history_->table(), member.memory, {values, spreads});
    std::copy(fallback.begin() + answered, fallback.end(), values.begin() + answered);
  }
  return forecasts;
}

std::unique_ptr<TrainingJob> Forecaster::TakeJob(JobCost cost) {
  RefitSchedule& own = schedule(cost);
  assert(own.waiting());
  const uint64_t age = steps_ - changed_step_;
  RefitJob::Order order{.owner = identity_,
                        .cost = cost,
                        .options = options_,
                        .history = *history_,
                        .fits = ensemble_.fits(),
                        .step = steps_,
                        .changed_steps = changed_step_ > 0 ? age : 0,
                        .truncated = truncated_,
                        .seed = numerics::Random(options_.learning.seed).Next() + steps_};
  if (order.history.size() > kMostFittedSteps) order.history.SetCapacity(kMostFittedSteps);
  if (!own.Due(steps_) && LacksFits(cost)) {
    order.refitted = order.replaced = outdated_ & ModelsOf(cost);
    order.regular = false;
    own.StartExtra();
    return std::make_unique<RefitJob>(std::move(order));
  }

  order.hindcast = !options_.learning.retrain_every && own.Overtaken(steps_, history_->size());
  order.new_steps = own.StepsSinceFit(steps_);
  order.review = own.Start(steps_, age, history_->size(), history_->capacity());
  if (options_.learning.retrain_every) own.Postpone();
  if (order.hindcast && cost == JobCost::kCostly) ensemble_.ResetParticipation(history_->table());
  order.replaced = ModelsOf(cost);
  order.refitted = ensemble_.JoinRefit(order.replaced);
  order.deterministic = cost == JobCost::kCostly && ensemble_.ShownDeterministic();
  return std::make_unique<RefitJob>(std::move(order));
}

void Forecaster::Adopt(TrainingJob& job) {
  auto& refit = static_cast<RefitJob&>(job);
  if (refit.order().owner != identity_) return;
  RefitJob::Result& result = refit.result();
  if (result.change_step > changed_step_) {
    changed_step_ = result.change_step;
    schedule(JobCost::kCheap).Hasten(steps_ + (steps_ - changed_step_));
  }
  if (job.cost() == JobCost::kCheap) {
    trained_ = trained_ || refit.order().regular;
    if (result.truncated && !std::exchange(truncated_, true)) ensemble_.RestartScores(history_->table());
  }
  // The other job may have been adopted meanwhile, so only this one's models are taken.
  ensemble_.Install(result.fits, refit.order().replaced, history_->table(), std::move(result.scores));
  NoteFits();
  schedule(job.cost()).Finish(result.helped);
}

void Forecaster::NoteFits() {
  index_bytes_ = 0;
  for (size_t m = 0; const Member& member : ensemble_.members()) {
    outdated_[m++] = member.outdated;
    if (member.model) index_bytes_ += member.model->index_bytes();
  }
}

void Forecaster::Transfer(Archive& archive) {
  uint64_t origin = history_->end();
  archive(1, origin);
  archive.Require(origin == history_->end() && archive.Has(1), "the models were saved at another step");
  archive(2, trained_)(3, ensemble_)(4, steps_)(5, changed_step_)(6, truncated_)(7, schedules_);
  if (archive.loading()) NoteFits();
}

}  // namespace takens
