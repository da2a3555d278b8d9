#pragma once

#include "models/cycles.h"
#include "models/fit_request.h"
#include "unit/signals.h"

namespace takens {

// Fits models on one series, and forecasts from its end.
struct ModelFixture {
  explicit ModelFixture(std::vector<double> given) : values(std::move(given)) {
    for (const double value : values) slots.push_back(std::isnan(value) ? Slot::kMissing : Slot::kObserved);
  }

  Fit Train(Fit (*train)(const FitRequest&), const Model* earlier = nullptr) const {
    const Series series(values, slots);
    return train({series, 16, options, FindCycles(series), earlier, true, options.seed, proceed});
  }

  // The leads that the model forecasts.
  std::vector<double> Run(const Model& model, size_t leads) const {
    const Series series(values, slots);
    Table table = series.Before(series.size());
    table.age = series.observed();
    std::vector<double> run(leads);
    std::vector<double> spreads(leads);
    run.resize(model.Forecast(table, model.WarmUp(table), {run, spreads}));
    return run;
  }

  std::vector<double> values;
  std::vector<Slot> slots;
  LearningOptions options;
  std::function<bool()> proceed = [] { return true; };
};

}  // namespace takens
