#pragma once

#include <optional>
#include <vector>

#include "events/anomaly_detector.h"
#include "events/event.h"
#include "events/limit_alarm.h"
#include "events/stale_watch.h"
#include "forecast/change_detector.h"

namespace takens {

// Watches a series and tells of each condition once at its start and once at its end. The events that it
// appends have no origin or times yet.
class Monitor {
 public:
  // Ends the event of any limit that goes.
  void SetLimits(const StreamSettings& settings, std::vector<Event>& events);

  // A raw reading, with the screen's verdict. Returns the side of a limit that it has passed, if any.
  std::optional<AlarmSide> NoteReading(const Observation& reading, const SlotSeries& series, bool gathered,
                                       StreamCounters& counters, std::vector<Event>& events);
  // A raw reading that may have come before.
  void Overhear(double value);
  // A slot's value. Counts each anomaly and change as it begins.
  void NoteSlot(const Observation& observation, const SlotSeries& series, bool hold, StreamCounters& counters,
                std::vector<Event>& events);
  // A gathered slot of the past, and the extremes of its readings.
  void NotePastSlot(double value, double least, double most);
  // The slots have another step, or none is gathered any more.
  void ForgetOvershoots();
  // The forecasts have started afresh, so their errors will be of another size.
  void ForgetErrors();
  // The first trained models have come, so they will shrink.
  void ExpectSmallerErrors() { anomaly_.Quicken(); }
  // Assesses the alarms if `stride` steps have passed since it last did, or a reading has passed a limit.
  void Assess(const SlotSeries& series, const Forecaster& forecaster, bool ready, double least_probability,
              uint64_t stride);
  // Tells what has changed in staleness and alarms.
  void Announce(const SlotSeries& series, std::vector<Event>& events);
  bool has_news() const;
  void EndAll(std::vector<Event>& events) const;

  StaleWatch& stale_watch() { return stale_; }
  const StaleWatch& stale_watch() const { return stale_; }
  bool stale() const { return stale_.cause() != StaleWatch::Cause::kNone; }
  bool anomaly() const { return anomaly_open_; }
  bool changing() const { return change_.active(); }
  bool has_limits() const { return !limits_.empty(); }
  // With no times.
  void ReportAlarms(const SlotSeries& series, std::vector<Alarm>& out) const;

  void Transfer(Archive& archive);

 private:
  struct Limit {
    LimitAlarm alarm;
    bool open = false;

    void Transfer(Archive& archive);
  };

  void RaiseAnomaly(const Observation& observation, StreamCounters& counters, std::vector<Event>& events);
  bool firing() const;
  bool IsInformed(const SlotSeries& series) const { return !stale() && series.gap() <= kLongestFill; }

  AnomalyDetector anomaly_;
  ChangeDetector change_;
  StaleWatch stale_;
  std::vector<Limit> limits_;
  std::optional<uint64_t> assessed_origin_;  // Absent if that assessment no longer holds.
  bool assessed_ready_ = false;
  bool anomaly_open_ = false;
  bool anomaly_past_limit_ = false;  // The open one said that its reading was.
  bool stale_open_ = false;
  bool dropping_told_ = false;  // By the open one.
};

const char* Describe(StaleWatch::Cause cause);

}  // namespace takens
