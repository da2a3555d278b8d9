#include "forecast/refit_job.h"

#include "forecast/regime.h"
#include "models/cycles.h"
#include "numerics/random.h"

namespace takens {

void RefitJob::Run(const std::function<bool()>& caller_proceeds) {
  bool going = true;
  const std::function<bool()> proceed = [&] { return going = going && caller_proceeds(); };
  const Series whole(order_.history.values(), order_.history.slots());
  if (!proceed() || whole.observed() < 4 || (order_.models == 0 && order_.cost == JobCost::kCostly)) return;

  const Series series = whole.Tail(UsefulSteps(whole));
  cut_ = series.size() < whole.size();
  roster_.first_slot = 0;
  if (order_.rehearse) Rehearse(series, proceed);
  if (cut_) roster_.first_slot = order_.history.end() - series.size();
  uint32_t models = order_.models;
  // A slow model that rehearsed is fitted once more only if the forecast mostly rests on it.
  const std::span<const ModelKind> kinds = Catalogue(order_.options.learning.method);
  for (size_t m = 0; experience_ && m < kinds.size(); ++m) {
    if (kinds[m].slow() && experience_->blend().MeanWeight(m) < 0.5) models &= ~(1U << m);
  }
  Refit(series, models, order_.review, proceed);
  helped_ = proceed() && Helped(series);
}

size_t RefitJob::UsefulSteps(const Series& whole) {
  if (order_.options.learning.retrain_every) return whole.size();
  const size_t useful = StepsWorthLearning(whole, order_.changed_steps, order_.cut ? 0.8 : 0.55);
  // History that came in bulk may hold a change that nobody was there to notice.
  const std::optional<size_t> changed_steps = order_.rehearse ? FindChange(whole.Tail(useful)) : std::nullopt;
  if (!changed_steps) return useful;
  found_change_step_ = order_.step - std::min<uint64_t>(*changed_steps, order_.step - 1);
  return StepsClearOf(*changed_steps);
}

void RefitJob::Refit(const Series& series, uint32_t models, bool review,
                     const std::function<bool()>& proceed) {
  const std::vector<int> cycles = FindCycles(series);
  const std::span<const ModelKind> kinds = Catalogue(order_.options.learning.method);
  numerics::Random seeds(order_.seed);
  const size_t horizon = order_.options.horizon;
  Lesson lesson{series, horizon, order_.options.learning, cycles, nullptr, review, 0, proceed};
  for (size_t m = 0; m < kinds.size(); ++m) {
    lesson.seed = seeds.Next();
    lesson.earlier = roster_.models[m].get();
    if ((models >> m & 1) == 0 || !proceed()) continue;
    if (Fit fit = kinds[m].fit(lesson)) roster_.models[m] = std::move(fit);
  }
  if (order_.cost == JobCost::kCheap) roster_.sentinel = Autoregression::Brief(series);
}

void RefitJob::Rehearse(const Series& series, const std::function<bool()>& proceed) {
  const size_t horizon = order_.options.horizon;
  const size_t tail = std::min(series.size() - series.held_back_from(), std::max<size_t>(2048, 8 * horizon));
  const Series head = series.Head(series.size() - tail);
  if (head.observed() < 8) return;

  // Models from before the bulk arrived may have seen the tail, so each starts afresh.
  const std::span<const ModelKind> kinds = Catalogue(order_.options.learning.method);
  uint32_t models = order_.models;
  for (size_t m = 0; m < kinds.size(); ++m) {
    if (!kinds[m].costly()) models |= 1U << m;
    if (kinds[m].role != Role::kNaive) roster_.models[m] = nullptr;
  }
  Refit(head, models, true, proceed);

  Committee committee(order_.options, series.Before(head.size()));
  committee.Seat(roster_, series.Before(head.size()));
  for (size_t origin = head.size() + 1; origin <= series.size(); ++origin) {
    if (origin % 64 == 0 && !proceed()) return;
    if (const Past past = series.Before(origin); past.unbroken > 0) {
      committee.Step(past);
    } else {
      committee.NoteGap();
    }
  }
  experience_ = std::move(committee.experience());
  experience_->Abandon();
  experience_->TakeChange();
}

// The new fits have seen the newest values and the old have not. If even so they do no better there,
// refitting has stopped paying.
bool RefitJob::Helped(const Series& series) const {
  const size_t leads = std::min(order_.options.horizon, 32);
  if (order_.rehearse || order_.new_steps < 8 * leads || order_.new_steps >= series.size()) return true;
  const std::vector<size_t> origins = series.Origins(1, leads, series.size() - order_.new_steps, 32);
  for (size_t m = kNaiveModels; m < kMostModels; ++m) {
    const Model* before = order_.roster.models[m].get();
    const Model* after = roster_.models[m].get();
    if (after == before) continue;
    if (!before ||
        MeanError(*after, series, origins, leads) < 0.97 * MeanError(*before, series, origins, leads)) {
      return true;
    }
  }
  return false;
}

}  // namespace takens
