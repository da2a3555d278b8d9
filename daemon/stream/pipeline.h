#pragma once

#include "stream/history_writer.h"

namespace takens {

// One call on a stream. It takes the raw readings to the monitor, and the grid's slots through the series,
// the monitor and any lockstep training. It stamps the events that they raise.
class Pipeline final : public GridSink {
 public:
  Pipeline(StreamParts& parts, std::vector<Event>& events, const std::function<bool()>* proceed = nullptr)
      : parts_(parts), writer_(parts), events_(events), proceed_(proceed), stamped_(events.size()) {}

  // As in Stream. Add leaves the parts with an input in progress.
  void Add(const Samples& samples);
  void Finish();
  void Tick(int64_t now_ns);
  void Configure(const StreamSettings& settings);
  void EndEvents();

 private:
  void Close(double value) override;
  void Pass(uint64_t count, double held) override;
  double ReadingAt(uint64_t back) const override { return writer_.ReadingAt(back); }
  LateFit PlaceLate(uint64_t back, double value, bool completes) override;
  void Rewrite(std::span<const PastReading> readings) override;
  void HoldSince(uint64_t back, double value) override { writer_.HoldSince(back, value); }
  void Regrid(const Regridding& regridding) override;
  void NoteClockJump(double by_ns) override;
  double Screen(double value, Recency recency) override;
  std::string Save() const override { return parts_.SaveForRollback(); }
  ReplaySink& replay_sink() override { return writer_; }
  void NoteRollback(Guess::Kind kind, uint64_t restamped) override;
  const History& history() const override { return parts_.series.history(); }
  StreamCounters& counters() override { return parts_.counters; }

  bool lockstep() const { return parts_.training == Training::kLockstep; }
  void JudgeHeard();
  void JudgeReading(const Observation& reading);
  void EndSample();
  void FollowDropping();
  void AppendReading(double value, bool raw);
  uint64_t UsuallyEmptySlots() const;
  void AppendEmpty(uint64_t count);
  void Show(PastReading reading) const;
  void Train();
  uint64_t SlotsAhead() const;
  void Notify(Event notice);
  void Announce(std::optional<int64_t> time_ns = std::nullopt);
  void EndStep();
  void EndCall();

  StreamParts& parts_;
  HistoryWriter writer_;
  std::vector<Event>& events_;
  const std::function<bool()>* proceed_;
  size_t stamped_;  // Events that have their origin and times.
  // A raw reading that the monitor has yet to hear of, and its verdict if it was screened as a sample.
  std::optional<double> heard_;
  std::optional<GlitchScreen::Verdict> heard_verdict_;
  bool heard_behind_ = false;
  std::optional<AlarmSide> crossed_;  // The observer has yet to hear of it.
  uint64_t samples_left_ = 0;
  bool cancelled_ = false;
};

}  // namespace takens
