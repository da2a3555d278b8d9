#pragma once

#include "cleaning/slot_series.h"
#include "events/monitor.h"
#include "forecast/forecaster.h"
#include "grid/time_grid.h"
#include "stream/stream.h"

namespace takens {

// All that a stream keeps between calls, since its last reset. The series writes the history, and this passes
// each change of it on to the forecaster, which only reads it.
struct StreamParts final : HistoryListener {
  // How far an input has got. It outlasts a call if the input comes in slices.
  struct Progress {
    uint64_t first_origin = 0;
    uint64_t first_accepted = 0;
    uint64_t samples = 0;
  };

  StreamParts(StreamSettings given, Training training, Catalogue catalogue);
  StreamParts(const StreamParts&) = delete;
  StreamParts& operator=(const StreamParts&) = delete;

  double Expected() const override { return forecaster.Expected(); }
  void OnAppend() override { forecaster.OnAppend(); }
  void OnGap(uint64_t count) override { forecaster.OnGap(count); }
  void OnRevision(double value) override { forecaster.OnRevision(value); }
  void OnResize() override { forecaster.OnResize(); }
  void OnRestart() override;

  // What the settings come to, at the grid's step. Until there is one, a duration is the default number of
  // steps.
  ForecastOptions WantedOptions() const;
  size_t WantedCapacity() const;
  // Brings the history and the forecaster into line with those. The models are kept if they still apply.
  void FollowSettings();
  // Gives the history the times of the grid's clock, which is `ahead` slots ahead of it.
  void FollowClock(uint64_t ahead = 0);
  // As in Monitor::Assess.
  void AssessAlarms(uint64_t stride);

  uint64_t origin() const { return series.history().end(); }
  int horizon() const { return forecaster.options().horizon; }
  uint64_t ReadingsNeeded() const;
  bool ready() const { return forecaster.trained() && series.readings() >= ReadingsNeeded(); }
  // Of the slot this many steps after the latest.
  std::optional<int64_t> TimeOf(int64_t step) const;
  void AddTimes(Alarm& alarm) const;
  // As in Calendar.
  double UsualSilenceNs() const;
  // When the stream will have been silent too long, if ever.
  std::optional<int64_t> SilenceDeadline() const;
  // NaN unless the value is a reading.
  double Usable(double value) const;
  // Gathering would dilute a glitch until it passed for a reading, so such samples have a screen of their
  // own.
  bool ScreensSamples() const;

  // Into a new forecaster. After damage it is untrained, and retrains.
  std::optional<DamagedState> LoadModels(std::string_view bytes);
  // What a savepoint holds of it.
  std::string SaveForRollback() const;
  void Restore(const Savepoint& savepoint);

  // Everything but the settings and the models.
  void Transfer(Archive& archive);

  StreamSettings settings;
  const Training training;
  const Catalogue catalogue;
  TimeGrid grid;
  GlitchScreen sample_screen;
  SlotSeries series;
  Forecaster forecaster;
  Monitor monitor;
  StreamCounters counters;
  std::string notice;
  bool live = false;  // A live sample has reached the grid.
  bool warmed_up = false;
  // These are not saved.
  std::optional<Progress> input;
  StreamObserver* observer = nullptr;

 private:
  struct Saved {
    SlotSeries series;
    std::string models;
    bool live = false;
  };

  Saved Unpack(const Savepoint& savepoint);
};

}  // namespace takens
