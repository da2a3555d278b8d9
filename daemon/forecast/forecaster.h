#pragma once

#include <array>
#include <memory>

#include "forecast/ensemble.h"
#include "forecast/refit_schedule.h"
#include "series/history.h"

namespace takens {

// Learns and forecasts an evenly spaced series, whose history it only reads. It is a pure function of the
// calls made on it: it owns no clock or thread, and asking for a forecast changes nothing.
class Forecaster {
 public:
  // Starts untrained. The history must outlive it, and whatever that already holds makes a job due at once.
  Forecaster(ForecastOptions options, const History& history);

  // As in HistoryListener.
  double Expected() const { return ensemble_.expected(); }
  void OnAppend();
  void OnGap(uint64_t count);
  void OnRevision(double value) { ensemble_.OnRevision(history_->table(), value); }
  // The models go on serving, and a refit falls due at once.
  void OnResize();
  // The history has another zone, or other holidays.
  void OnCivilCalendar() { ensemble_.RereadCalendar(history_->table()); }

  // About this many slots will follow the next one before a forecast is wanted. While they are many, fewer
  // internal forecasts are made, so a batch costs as the logarithm of its length. It holds for one slot.
  void ExpectSlots(uint64_t ahead) { ahead_ = ahead; }
  // The latest reading was anomalous, and may be the first of many: old outcomes count for less.
  void NoteAnomaly() { ensemble_.Adapt(); }
  // The dynamics have changed: refits come early too.
  void NoteChange();

  // Allocates nothing once `out` has been used. Needs one value in the history.
  void Predict(Prediction& out) const { ensemble_.Predict(history_->table(), out); }
  // Fills `paths` with rows of `horizon` errors (outcome minus forecast), each the whole path of a past
  // forecast, rescaled to the present spread.
  void WriteErrorPaths(std::vector<double>& paths) const {
    ensemble_.WriteErrorPaths(history_->table(), paths);
  }
  Accuracy accuracy() const { return ensemble_.accuracy(); }
  // Null if it has none.
  const Calendar* calendar() const { return ensemble_.calendar(); }
  // What each naive model forecasts, with the fallback standing in where one has nothing to say.
  std::vector<std::vector<double>> ForecastNaively() const;

  // Cheap enough to ask after every sample.
  bool JobDue(JobCost cost) const {
    return ModelsOf(cost).any() && schedule(cost).waiting() &&
           (schedule(cost).Due(steps_) || LacksFits(cost));
  }
  // Snapshots the history. No job of this cost falls due again until this one is adopted.
  std::unique_ptr<TrainingJob> TakeJob(JobCost cost);
  // Takes up a job that has run to its end. A job of another forecaster is ignored.
  void Adopt(TrainingJob& job);

  // Whether a cheap job has been adopted, since the start or since AwaitRefit.
  bool trained() const { return trained_; }
  void AwaitRefit() { trained_ = false; }
  const ForecastOptions& options() const { return options_; }
  // As in Model, for all its fits.
  size_t index_bytes() const { return index_bytes_; }

  // Everything learned. Load into a new forecaster with the same options and history. A job that was out when
  // saved falls due again, and so does a fit of each model that is new or has another revision.
  void Transfer(Archive& archive);

 private:
  RefitSchedule& schedule(JobCost cost) { return schedules_[static_cast<size_t>(cost)]; }
  const RefitSchedule& schedule(JobCost cost) const { return schedules_[static_cast<size_t>(cost)]; }
  ModelSet ModelsOf(JobCost cost) const { return cost == JobCost::kCostly ? costly_ : ~costly_; }
  // Whether a new or revised model has missed a refit that the others have had.
  bool LacksFits(JobCost cost) const { return (outdated_ & ModelsOf(cost)).any() && schedule(cost).begun(); }
  void NoteSlots(uint64_t count);
  void NoteFits();

  ForecastOptions options_;
  const History* history_;
  ModelSet costly_;
  ModelSet outdated_;
  size_t index_bytes_ = 0;
  Ensemble ensemble_;
  std::array<RefitSchedule, 2> schedules_;  // By JobCost.
  uint64_t steps_;                          // Slots so far, leaving out long gaps.
  uint64_t changed_step_ = 0;
  bool truncated_ = false;  // The fits have left out what came before that change.
  bool trained_ = false;
  uint64_t ahead_ = 0;
  std::shared_ptr<const void> identity_ = std::make_shared<char>();  // Its jobs carry this.
};

}  // namespace takens
