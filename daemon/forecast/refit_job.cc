#include "forecast/refit_job.h"

#include "forecast/ensemble.h"
#include "forecast/regime.h"
#include "models/cycles.h"
#include "numerics/random.h"

namespace takens {
namespace {

// All tuned.
constexpr size_t kFewestToFit = 4;  // Readings.
constexpr size_t kFewestBeforeHindcast = 8;
constexpr size_t kHindcastSteps = 2048;  // A hindcast takes the longer of these two, if the history allows.
constexpr size_t kHindcastHorizons = 8;
constexpr size_t kStepsPerProceed = 64;
constexpr double kWeightToFitAgain = 0.5;  // What a slow model needs, to be fitted again after its hindcast.
// The history from before a change is left out if that brings the error down to this share, and then stays
// out at the second.
constexpr double kErrorToTruncate = 0.55;
constexpr double kErrorToStayTruncated = 0.8;
// Old and new fits are compared over so many leads and origins, given so many new steps for each lead.
constexpr int kComparedLeads = 32;
constexpr size_t kComparedOrigins = 32;
constexpr size_t kNewStepsPerLead = 8;
constexpr double kErrorThatHelps = 0.97;

// The generator's draw of that number, so that no model's seed depends on which others there are.
uint64_t SeedOf(const ModelKind& kind, uint64_t seed) {
  numerics::Random random(seed);
  random.Skip(kind.id - 1);
  return random.Next();
}

}  // namespace

RefitJob::RefitJob(Order order)
    : order_(std::move(order)), kinds_(order_.options.kinds()), result_{order_.fits} {
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (order_.replaced[m] && !order_.refitted[m] && !kinds_[m].traits.needs_no_fit)
      result_.fits.models[m] = nullptr;
  }
}

void RefitJob::Run(const std::function<bool()>& caller_proceeds) {
  bool going = true;
  const std::function<bool()> proceed = [&] { return going = going && caller_proceeds(); };
  const Series whole(order_.history.table());
  if (!proceed() || whole.observed() < kFewestToFit || order_.refitted.none()) return;

  const Series series = whole.Tail(UsefulSteps(whole));
  result_.truncated = series.size() < whole.size();
  result_.fits.regime_start = result_.truncated ? order_.history.end() - series.size() : 0;
  if (order_.hindcast) Hindcast(series, proceed);
  ModelSet models = order_.refitted;
  for (size_t m = 0; result_.scores && m < kinds_.size(); ++m) {
    if (kinds_[m].traits.slow && result_.scores->blend().MeanWeight(m) < kWeightToFitAgain) models[m] = false;
  }
  Refit(series, models, order_.review, proceed);
  result_.helped = proceed() && Helped(series);
}

size_t RefitJob::UsefulSteps(const Series& whole) {
  if (order_.options.learning.retrain_every) return whole.size();
  const size_t useful = StepsWorthLearning(whole, order_.changed_steps,
                                           order_.truncated ? kErrorToStayTruncated : kErrorToTruncate);
  // History that came in bulk may hold a change that nobody was there to notice.
  const std::optional<size_t> changed_steps = order_.hindcast ? FindChange(whole.Tail(useful)) : std::nullopt;
  if (!changed_steps) return useful;
  result_.change_step = order_.step - std::min<uint64_t>(*changed_steps, order_.step - 1);
  return StepsClearOf(*changed_steps);
}

void RefitJob::Refit(const Series& series, ModelSet models, bool review,
                     const std::function<bool()>& proceed) {
  const std::vector<int> cycles = FindCycles(series);
  const size_t horizon = order_.options.horizon;
  FitRequest request{series, horizon, order_.options.learning, cycles, nullptr, review, 0, proceed};
  request.deterministic = order_.deterministic;
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (!models[m] || !proceed()) continue;
    request.seed = SeedOf(kinds_[m], order_.seed);
    request.earlier = result_.fits.models[m].get();
    if (Fit fit = kinds_[m].fit(request)) result_.fits.models[m] = std::move(fit);
  }
  if (order_.cost == JobCost::kCheap) result_.fits.one_step = Autoregression::LowOrder(series);
}

void RefitJob::Hindcast(const Series& series, const std::function<bool()>& proceed) {
  const size_t longest = std::max(kHindcastSteps, kHindcastHorizons * order_.options.horizon);
  const Series head =
      series.Head(std::max(series.held_back_from(), series.size() - std::min(series.size(), longest)));
  if (head.observed() < kFewestBeforeHindcast) return;

  // Models from before the bulk arrived may have seen the tail, so each starts afresh.
  for (size_t m = 0; m < kinds_.size(); ++m) {
    if (!kinds_[m].traits.needs_no_fit) result_.fits.models[m] = nullptr;
  }
  Refit(head, order_.refitted | ~ModelsWith(kinds_, &ModelTraits::costly), /*review=*/true, proceed);

  Ensemble ensemble(order_.options, series.Before(head.size()));
  ensemble.Install(result_.fits, ModelSet().set(), series.Before(head.size()));
  for (size_t origin = head.size() + 1; origin <= series.size(); ++origin) {
    if (origin % kStepsPerProceed == 0 && !proceed()) return;
    const Table table = series.Before(origin);
    if (table.unbroken > 0) {
      ensemble.OnAppend(table);
    } else {
      ensemble.OnGap();
    }
  }
  result_.scores = std::move(ensemble).TakeScores();
}

// The new fits have seen the newest values and the old have not. If even so they do no better there,
// refitting has stopped paying.
bool RefitJob::Helped(const Series& series) const {
  const size_t leads = std::min(order_.options.horizon, kComparedLeads);
  if (order_.hindcast || order_.new_steps < kNewStepsPerLead * leads || order_.new_steps >= series.size())
    return true;
  const std::vector<size_t> origins =
      series.Origins(1, leads, series.size() - order_.new_steps, kComparedOrigins);
  const auto error = [&](const Model& model) { return MeanError(model, series, origins, leads); };
  for (size_t m = 0; m < kinds_.size(); ++m) {
    const Model* before = order_.fits.models[m].get();
    const Model* after = result_.fits.models[m].get();
    if (kinds_[m].traits.needs_no_fit || after == nullptr || after == before) continue;
    if (before == nullptr || error(*after) < kErrorThatHelps * error(*before)) return true;
  }
  return false;
}

}  // namespace takens
