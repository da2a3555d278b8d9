#pragma once

#include "forecast/committee.h"
#include "forecast/training_job.h"

namespace takens {

// Refits some of a stream's models on a snapshot of its history.
class RefitJob final : public TrainingJob {
 public:
  struct Order {
    std::shared_ptr<const void> owner;
    JobCost cost = JobCost::kCheap;
    ForecastOptions options;
    History history;
    Roster roster;
    uint32_t models = 0;  // A bit mask of those to refit.
    bool review = false;
    // Earn weights and bands on a held-back tail first, because the history arrived in bulk.
    bool rehearse = false;
    uint64_t step = 0;
    uint64_t new_steps = 0;      // Since these models were last fitted.
    uint64_t changed_steps = 0;  // Since the dynamics seemed to change; 0 if they have not.
    bool cut = false;            // Earlier fits left out what came before that.
    uint64_t seed = 0;
  };

  explicit RefitJob(Order order) : order_(std::move(order)), roster_(order_.roster) {}

  JobCost cost() const override { return order_.cost; }
  void Run(const std::function<bool()>& caller_proceeds) override;

  const Order& order() const { return order_; }
  const Roster& roster() const { return roster_; }
  std::optional<Experience>& experience() { return experience_; }
  // Whether the history from before a change was left out.
  bool cut() const { return cut_; }
  // The step of a change of dynamics that was found in history that came in bulk.
  std::optional<uint64_t> found_change_step() const { return found_change_step_; }
  bool helped() const { return helped_; }

 private:
  size_t UsefulSteps(const Series& whole);
  void Refit(const Series& series, uint32_t models, bool review, const std::function<bool()>& proceed);
  void Rehearse(const Series& series, const std::function<bool()>& proceed);
  bool Helped(const Series& series) const;

  Order order_;
  Roster roster_;
  std::optional<Experience> experience_;
  std::optional<uint64_t> found_change_step_;
  bool cut_ = false;
  bool helped_ = true;
};

}  // namespace takens
