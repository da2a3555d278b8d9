#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "series/history.h"

namespace takens {

// Tells glitches from real changes, by the readings alone.
//
// A reading is suspect only if it is far outside everything lately seen and also leaps there far faster
// than the signal has ever moved, so sharp features that have a precedent pass at once. A suspect is held
// back. It proves real if the next readings stay with it, or if others like it keep coming.
class GlitchScreen {
 public:
  enum class Verdict : uint8_t {
    kOrdinary,
    kSuspect,
    kCode,       // A suspect so absurd that it can only be a fault.
    kNewRegime,  // The signal has moved for good. released() holds the readings that were held back.
    kRecurring,  // Such spikes are part of the signal. Likewise.
  };

  static bool HoldsBack(Verdict verdict) { return verdict == Verdict::kSuspect || verdict == Verdict::kCode; }

  struct Held {
    uint64_t index = 0;
    double value = 0;

    void Transfer(Archive& archive);
  };

  GlitchScreen() = default;
  // Takes what the history holds as ordinary.
  explicit GlitchScreen(const History& history);

  // `index` is the reading's slot. Adds to `glitches` the suspects that it shows to have been such.
  Verdict Judge(uint64_t index, double value, uint64_t& glitches);
  // For samples that have no slots of their own.
  Verdict JudgeNext(double value);
  // The verdict on a lone reading, which it does not note.
  Verdict Peek(uint64_t index, double value) const;
  std::span<const Held> released() const { return released_; }
  // For a reading that comes out of turn, with no neighbours to go by.
  bool IsFarOut(double value) const;

  double low() const { return std::min(recent_.low, older_.low); }
  double high() const { return std::max(recent_.high, older_.high); }
  double range() const { return seen_ == 0 ? 0 : high() - low(); }
  uint64_t seen() const { return seen_; }

  void Transfer(Archive& archive);

 private:
  struct Extremes {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    double leap = 0;  // Between neighbouring readings.
  };

  double Excess(double value) const { return std::max(value - high(), low() - value); }
  double Caution(double value) const;
  bool IsAbsurd(double value) const;
  bool RunIsReal() const;
  bool Recurs(const Held& spike) const;
  bool Resembles(double value, double other) const;
  void Note(uint64_t index, double value);

  Extremes recent_;
  Extremes older_;
  uint64_t seen_ = 0;
  Held last_;                 // The latest ordinary reading.
  uint64_t run_length_ = 0;   // Suspects since,
  std::vector<Held> run_;     // and the latest of them.
  std::vector<Held> spikes_;  // Earlier suspects that may yet prove to recur.
  std::vector<Held> released_;
};

// Whether loggers and converters send it when they have no reading.
bool IsSentinel(double value);

// The slots among a stream's first readings that are absurd beside the rest. They came too early to judge.
std::vector<uint64_t> FindEarlyGlitches(const History& history);

}  // namespace takens
