#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "events/event.h"
#include "forecast/training_job.h"
#include "models/catalogue.h"
#include "series/history.h"
#include "settings/settings.h"
#include "stream/forecast.h"
#include "stream/observer.h"
#include "stream/samples.h"
#include "stream/status.h"

namespace takens {

class Archive;
class Standbys;
struct StreamParts;

enum class Training : uint8_t {
  kByJobs,    // The caller takes jobs, runs them elsewhere and brings them back.
  kLockstep,  // The stream trains itself after each step, so that batching changes nothing but `sequence`.
};

// One sensor: samples in, forecasts and events out. It is a pure function of the calls made on it, and
// no input makes it throw. Calls that raise events append them to `events`.
class Stream {
 public:
  // The settings must have passed Validate.
  explicit Stream(StreamSettings settings, Training training = Training::kByJobs,
                  Catalogue catalogue = BuiltInCatalogue);
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  // Returns whether a forecast fell due, which `sequence` counts whether or not it is asked for.
  // Only lockstep training calls `proceed`, as TrainingJob::Run does. It may call const methods. Once it
  // returns false, Add returns promptly and the stream is fit only to be destroyed.
  bool Add(const Samples& samples, std::vector<Event>& events, const std::function<bool()>& proceed = {});
  // No more samples will come, so none need wait for them to show the step or a gap. Returns as Add does.
  bool Finish(std::vector<Event>& events);
  // Tells the time, for staleness and `hold`, and returns as Add does. A tick that returns false and
  // raises no event has changed nothing. Under lockstep it never does.
  bool Tick(int64_t now_ns, std::vector<Event>& events);
  // The earliest time at which Tick would do anything, unless samples come first.
  std::optional<int64_t> next_tick_ns() const;
  // Puts old samples beneath the history, raising no event. Rows with times may come in any order and in
  // several calls. Rows without go directly before the oldest slot, so send the newest part first.
  BackfillReport Backfill(const Samples& samples);
  // Forgets everything but the settings and `sequence`, and ends the open events.
  void Reset(std::vector<Event>& events);
  // Makes its guesses about time and its changes of settings final, to free memory. Returns whether it had
  // any.
  bool MakeFinal();
  // Roughly what that would free, and its models' indexes: the memory that its settings do not foretell.
  size_t unforeseen_bytes() const;
  // Keeps the history, resampled if the step changes, and the models if they still apply. What it cannot keep
  // is set aside for a while, and comes back with the old settings.
  void Configure(const StreamSettings& settings, std::vector<Event>& events);
  void SkipForecasts(uint64_t count) { sequence_ += count; }
  // Until the next reset.
  void Observe(StreamObserver* observer);

  // False until a reading has reached the grid.
  bool can_predict() const;
  // Needs can_predict(). Changes nothing, and allocates nothing once `out` has been used.
  void Predict(Forecast& out) const;
  // Walks the history: for a person's request, not for each sample.
  StreamStatus status() const;
  // These two parts of it cost nothing.
  StreamState state() const;
  const StreamCounters& counters() const;
  // Whether it has ever been ready since its last reset.
  bool warmed_up() const;
  uint64_t origin() const;
  uint64_t sequence() const;
  const StreamSettings& settings() const;
  // The slots that the models learn from. For a counter they are its increments.
  const History& history() const;
  // Its latest values, with any that go round put back in the sensor's range.
  std::vector<double> LatestValues(size_t count) const;
  // If its steps are months or local days: the times of those values, and on through the horizon.
  std::vector<int64_t> CalendarTimes(size_t count) const;
  // As in Forecaster: the yardsticks of skill, which forecast that history.
  std::vector<std::vector<double>> ForecastNaively() const;

  // As in Forecaster. A job taken before a reset or a change of step is ignored, and another falls due.
  bool JobDue(JobCost cost) const;
  std::unique_ptr<TrainingJob> TakeJob(JobCost cost);
  void Adopt(TrainingJob& job);

  // State is saved in two parts, taken at the same moment, so that losing the models keeps the rest. This
  // part is the settings, grid, history, counters, sequence and open events. Loading it gives an untrained
  // stream under the saved settings, and Configure brings in new ones.
  void Transfer(Archive& archive);
  std::string SaveModels() const;
  // Call directly after loading the rest. Throws DamagedState, and then the stream is untrained, and
  // retrains.
  void LoadModels(std::string_view bytes);

 private:
  bool CountForecast(uint64_t origin_before, std::optional<int64_t> now_ns);
  bool StartsStretch(uint64_t origin_before, std::optional<int64_t> now_ns);

  std::unique_ptr<StreamParts> parts_;
  std::unique_ptr<Standbys> standbys_;  // Null unless there are some.
  uint64_t sequence_ = 0;
  std::optional<int64_t> clock_stretch_;  // Of the latest forecast, where `publish_every` goes by the clock.
};

}  // namespace takens
