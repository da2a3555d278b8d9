#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "archive/archive.h"
#include "forecast/training_job.h"

namespace takens {

// When one stream's cheap or costly models fall due, in steps that were not missing.
//
// The interval grows with the time since the dynamics last changed, so the work of a whole life is a fixed
// multiple of the last refit. It doubles while refits stop helping, and starts small again on a change.
class RefitSchedule {
 public:
  RefitSchedule(JobCost cost, uint64_t first_step);

  // No job is out.
  bool waiting() const { return !job_due_step_; }
  bool begun() const { return fitted_step_ > 0; }
  bool Due(uint64_t step) const { return step >= due_step_; }
  // Whether so much has arrived since the refit fell due that live outcomes cannot have kept up with it.
  bool Overtaken(uint64_t step, size_t history_size) const;
  uint64_t StepsSinceFit(uint64_t step) const { return step - fitted_step_; }

  // The job that was due is taken. Returns whether it should review the embedding.
  bool Start(uint64_t step, uint64_t age, size_t history_size, size_t capacity);
  // A job is taken out of turn.
  void StartExtra() { job_due_step_ = due_step_; }
  void Finish(bool helped);

  void Hasten(uint64_t step) { due_step_ = std::min(due_step_, step); }
  void Postpone() { due_step_ = UINT64_MAX; }
  void NoteChange(uint64_t step);
  void ForceReview() { reviewed_step_ = 0; }

  void Transfer(Archive& archive);

 private:
  JobCost cost_;
  uint64_t due_step_;
  std::optional<uint64_t> job_due_step_;  // When the job that is out fell due.
  uint64_t fitted_step_ = 0;
  uint64_t reviewed_step_ = 0;
  uint32_t backoff_ = 1;
  // Spent by early refits and earned by regular ones, so a restless signal cannot train without end.
  uint32_t early_refits_;
};

}  // namespace takens
