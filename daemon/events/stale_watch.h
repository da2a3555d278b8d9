#pragma once

#include <cstdint>
#include <optional>

namespace takens {

class Archive;

// Notices a sensor that has stopped telling anything new. Each kind of pause is judged against the longest
// of its kind that the sensor ordinarily makes.
class StaleWatch {
 public:
  enum class Cause : uint8_t {
    kNone,
    kSilent,    // Nothing has arrived, by the wall clock.
    kEmpty,     // The latest slots hold no usable reading.
    kFrozen,    // A signal that varied repeats one value.
    kDropping,  // Samples come, but their stamps give them no slots.
  };

  void NoteReading(double value, bool may_freeze);
  void NoteEmpty(uint64_t count) { empty_run_ += count; }
  void NoteArrival(int64_t arrival_ns);
  void set_silent(bool silent) { silent_ = silent; }
  void set_dropping(bool dropping) { dropping_ = dropping; }

  bool dropping() const { return dropping_; }
  Cause cause() const;
  // It has been still for longer than usual, though not yet long enough to be called frozen.
  bool maybe_frozen() const { return IsStillFor(0.25); }
  // How many more empty slots it takes to be stale; 0 if that many have passed.
  uint64_t empty_slots_left() const;
  // When it will have been silent too long. `interval_ns` is how often samples are expected, if known.
  std::optional<int64_t> silence_deadline_ns(std::optional<int64_t> stale_after_ns,
                                             std::optional<double> interval_ns, bool hold) const;

  void Transfer(Archive& archive);

 private:
  // The longest ordinary pause. An outage raises it only a little, so the next is noticed too.
  struct Longest {
    double length = 0;

    void Note(double pause, double least);
    double Limit(double least) const;
  };

  // This share of the time that it takes to be frozen.
  bool IsStillFor(double share) const;
  bool frozen() const { return IsStillFor(1); }

  double value_ = 0;
  uint64_t same_run_ = 0;
  uint32_t moves_ = 0;
  Longest same_;
  // Where it last froze and for how long. Freezing there again is its way of resting, as at night.
  double rest_value_ = 0;
  uint64_t rest_run_ = 0;

  uint64_t empty_run_ = 0;
  Longest empty_;

  std::optional<int64_t> arrival_ns_;
  uint32_t arrivals_ = 0;
  Longest wait_;
  bool silent_ = false;
  bool dropping_ = false;
};

}  // namespace takens
