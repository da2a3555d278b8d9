#pragma once

#include <memory>
#include <vector>

#include "forecast/options.h"
#include "forecast/prediction.h"
#include "forecast/training_job.h"
#include "models/history.h"

namespace takens {

class Model;

// Learns and forecasts one evenly spaced series. It is a pure function of the calls made on it: it
// owns no clock or thread, and asking for a forecast changes nothing.
class Forecaster {
 public:
  // Starts untrained. Whatever `history` already holds makes a training job due at once.
  Forecaster(ForecastOptions options, History history);
  Forecaster(Forecaster&&) noexcept;
  Forecaster& operator=(Forecaster&&) noexcept;
  ~Forecaster();

  // Adds the next slot, observed or filled. |value| <= kLargestValue.
  void Append(double value, Slot slot);
  // About this many slots will follow the next one before a forecast is wanted. While they are many, fewer
  // internal forecasts are made, so a batch costs as the logarithm of its length. It holds for one Append.
  void ExpectSlots(uint64_t ahead) { ahead_ = ahead; }
  void AppendMissing(uint64_t count);
  // Corrects a past slot, as when a late sample arrives or a suspected glitch proves real.
  void Revise(uint64_t index, double value, Slot slot);
  // Swaps in a history of the same step that ends at the same moment, as after a backfill. The models go
  // on serving, and a refit falls due at once.
  void ReplaceHistory(History history);
  // The dynamics have changed: refits come early, and old outcomes count for less.
  void NoteChange();

  // A cheap forecast of the next slot, for use on every sample. Finite; 0 before any value.
  double Expected() const;
  // Allocates nothing once `out` has been used. Needs one value to have been appended.
  void Predict(Prediction& out) const;
  // Fills `paths` with rows of `horizon` errors (outcome minus forecast), each the whole path of a
  // past forecast, rescaled to the present difficulty. Returns the number of rows: 0 while too young.
  size_t ErrorPaths(std::vector<double>& paths) const;
  Accuracy accuracy() const;

  // Cheap enough to ask after every sample.
  bool JobDue(JobCost cost) const;
  // Snapshots the history. No job of this cost falls due again until this one is adopted.
  std::unique_ptr<TrainingJob> TakeJob(JobCost cost);
  // Takes up a job that has run to its end. A job of another forecaster is ignored.
  void Adopt(TrainingJob& job);

  const ForecastOptions& options() const;
  const History& history() const;
  // One of the first kNaiveModels of the catalogue.
  const Model& naive_model(size_t index) const;

  // Everything learned, apart from the history and the options, which the caller saves and passes to the
  // constructor before loading. A job that was out when saved falls due again.
  void Transfer(Archive& archive);
  // Forgets everything learned, as after a Transfer that threw.
  void Unlearn();

 private:
  struct State;
  std::unique_ptr<State> state_;
  uint64_t ahead_ = 0;
};

}  // namespace takens
