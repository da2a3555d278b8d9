#pragma once

#include <memory>
#include <optional>

#include "forecast/fitted_models.h"
#include "forecast/training_job.h"
#include "forecast/verification.h"
#include "series/history.h"

namespace takens {

// Refits some of a stream's models on a snapshot of its history.
class RefitJob final : public TrainingJob {
 public:
  struct Order {
    std::shared_ptr<const void> owner;
    JobCost cost = JobCost::kCheap;
    ForecastOptions options;
    History history;
    FittedModels fits;
    ModelSet replaced;    // The models that the result speaks for,
    ModelSet refitted;    // and those of them to fit. The others are dropped.
    bool regular = true;  // Otherwise it is out of turn, for models that are new or revised.
    bool review = true;
    bool deterministic = false;  // As in FitRequest.
    // Score the models on a held-back tail first, because the history arrived in bulk.
    bool hindcast = false;
    uint64_t step = 0;
    uint64_t new_steps = 0;      // Since these models were last fitted.
    uint64_t changed_steps = 0;  // Since the dynamics seemed to change; 0 if they have not.
    bool truncated = false;      // Earlier fits left out what came before that.
    uint64_t seed = 0;
  };

  struct Result {
    FittedModels fits;
    std::optional<Verification> scores;  // From the hindcast.
    bool truncated = false;              // The history from before a change was left out.
    uint64_t change_step = 0;            // Of a change that was found in history that came in bulk, or 0.
    bool helped = true;                  // The new fits beat the old.
  };

  explicit RefitJob(Order order);

  JobCost cost() const override { return order_.cost; }
  void Run(const std::function<bool()>& caller_proceeds) override;

  const Order& order() const { return order_; }
  Result& result() { return result_; }

 private:
  size_t UsefulSteps(const Series& whole);
  void Refit(const Series& series, ModelSet models, bool review, const std::function<bool()>& proceed);
  void Hindcast(const Series& series, const std::function<bool()>& proceed);
  bool Helped(const Series& series) const;

  Order order_;
  ModelKinds kinds_;
  Result result_;
};

}  // namespace takens
