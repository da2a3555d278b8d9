#pragma once

#include "stream/stream_parts.h"

namespace takens {

// One call on a stream. It takes the grid's slots through the series, the monitor and any lockstep training,
// and stamps the events that they raise.
class Pipeline final : public SlotSink {
 public:
  Pipeline(StreamParts& parts, std::vector<Event>& events, const std::function<bool()>* proceed = nullptr)
      : parts_(parts), events_(events), proceed_(proceed), stamped_(events.size()) {}

  // As in Stream. Add needs the parts to have an input in progress.
  void Add(const Samples& samples);
  void Finish();
  void Tick(int64_t now_ns);
  void Configure(const StreamSettings& settings);
  void EndEvents();

 private:
  void Close(double value) override;
  void Pass(uint64_t count, double held) override;
  LateFit PlaceLate(uint64_t back, double value, bool may_fill) override;
  void HoldSince(uint64_t back, double value) override { parts_.series.HoldSince(back, value); }
  void Regrid(const Regridding& regridding) override;
  void NoteClockJump(double by_ns) override;
  StreamCounters& counters() override { return parts_.counters; }

  bool lockstep() const { return parts_.training == Training::kLockstep; }
  void AppendReading(double value);
  void AppendEmpty(uint64_t count);
  void Train();
  uint64_t SlotsAhead() const;
  void Notify(EventKind kind, std::string detail);
  void Announce();
  void EndStep();
  void EndCall();

  StreamParts& parts_;
  std::vector<Event>& events_;
  const std::function<bool()>* proceed_;
  size_t stamped_;  // Events that have their origin and times.
  uint64_t samples_left_ = 0;
  bool cancelled_ = false;
};

// When the stream will have been silent too long, if ever.
std::optional<int64_t> SilenceDeadline(const StreamParts& parts);

}  // namespace takens
