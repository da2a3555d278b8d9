#pragma once

#include <functional>
#include <string>
#include <vector>

#include "stream/monitor.h"
#include "stream/slot_series.h"
#include "stream/stream.h"
#include "stream/time_grid.h"

namespace takens {

// The inside of a Stream: the grid's slots pass through the series, the training and the monitor.
// pipeline.cc has that path, and the other pipeline_*.cc and backfill.cc have one job each.
class Pipeline final : private SlotSink {
 public:
  Pipeline(StreamSettings settings, Training training);

  // These three return whether the origin moved on.
  bool Add(const Samples& samples, std::vector<Event>& events, const std::function<bool()>& proceed);
  bool Finish(std::vector<Event>& events);
  bool Tick(int64_t now_ns, std::vector<Event>& events);
  std::optional<int64_t> next_tick_ns() const;
  BackfillReport Backfill(const Samples& samples);
  void Configure(const StreamSettings& settings, std::vector<Event>& events);
  void EndEvents(std::vector<Event>& events);

  std::unique_ptr<TrainingJob> TakeJob(JobCost cost);
  void Adopt(TrainingJob& job);

  // Leave `sequence` to the caller.
  void Predict(Forecast& out) const;
  StreamStatus status() const;
  StreamState state() const;
  const StreamCounters& input_counts() const { return counters_; }

  const StreamSettings& settings() const { return settings_; }
  Training training() const { return training_; }
  const SlotSeries& series() const { return series_; }
  uint64_t origin() const { return series_.history().end(); }
  uint64_t origin_before_input() const { return call_.brings_samples ? call_.first_origin : origin(); }
  std::optional<int64_t> step_ns() const { return grid_.step_ns(); }
  bool warmed_up() const { return warmed_up_; }
  void set_observer(StreamObserver* observer) { observer_ = observer; }

  // Everything but the settings and the models.
  void Transfer(Archive& archive);
  std::string SaveModels() const;
  void LoadModels(std::string_view bytes);

 private:
  // What a call in progress was given. The slices of one input are one call.
  struct Call {
    std::vector<Event>* events = nullptr;
    const std::function<bool()>* proceed = nullptr;
    size_t stamped = 0;  // Events that have their origin and times.
    bool abandoned = false;
    bool brings_samples = false;
    uint64_t first_origin = 0;
    uint64_t first_accepted = 0;
    size_t samples_taken = 0;
    size_t samples_left = 0;
  };

  void Close(double value) override;
  void Pass(uint64_t count, double held) override;
  LateFit PlaceLate(uint64_t back, double value, bool may_fill) override;
  void HoldSince(uint64_t back, double value) override;
  void Regrid(const Regridding& regridding) override;
  void NoteClockJump(double by_ns) override;
  StreamCounters& counters() override { return counters_; }

  void Begin(std::vector<Event>& events);
  // Returns whether the origin has moved on.
  bool End();
  double Usable(double value) const;
  bool ScreensSamples() const;
  void PassEmpty(uint64_t count);
  void Train();
  void NoticeNewForecaster();
  void UpdateReadiness();
  void AssessAlarms(uint64_t stride);
  void Announce();
  void FinishStep();
  void Notify(EventKind kind, std::string detail);

  std::vector<TimedValue> BackfillRows(const Samples& samples, BackfillReport& report) const;
  void PrepareGrid(std::vector<TimedValue>& rows, BackfillReport& report);
  void PlaceRows(std::span<const TimedValue> rows, int64_t untimed_rows, BackfillReport& report);

  uint64_t ReadingsNeeded() const;
  uint64_t AlarmStride() const;
  uint64_t SlotsAhead() const;
  std::optional<int64_t> SilenceDeadline() const;
  // Of the slot this many steps after the latest.
  std::optional<int64_t> TimeOf(int64_t step) const;
  void AddTimes(Alarm& alarm) const;
  std::string Reason(const StreamStatus& status) const;

  StreamSettings settings_;
  Training training_;
  TimeGrid grid_;
  GlitchScreen sample_screen_;
  SlotSeries series_;
  Monitor monitor_;
  StreamCounters counters_;
  std::string notice_;
  bool live_ = false;  // A live sample has reached the grid.
  bool warmed_up_ = false;

  // Of the present Forecaster.
  uint32_t generation_ = 0;
  bool ready_ = false;
  bool trained_ = false;
  const TrainingJob* cheap_job_ = nullptr;  // The one that is out, to know it by when it comes back.

  int64_t unclocked_ = 0;  // Slots that the series has and the grid's clock has yet to pass.
  StreamObserver* observer_ = nullptr;
  Call call_;
};

}  // namespace takens
