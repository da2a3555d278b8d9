#pragma once

#include <optional>
#include <span>
#include <vector>

#include "grid/guess.h"
#include "grid/slotter.h"

namespace takens {

// The guesses that the rows of an undo log rest on, oldest first. It finds the one that new evidence
// refutes, and corrects the rows.
class GuessList {
 public:
  struct Refutation {
    enum class Finding : uint8_t {
      kWrongStamps,  // The rows since are the sensor's readings in order, and fit the time that has passed.
      kOtherRows,    // They do not fit. They came early, or again.
      kOldRate,      // The cadence is the old one again.
      kQueue,        // The rows before the latest two were a queue.
    };

    size_t guess = 0;
    Finding finding = Finding::kWrongStamps;
    int64_t next_ns = 0;     // The stamp that shows it,
    double interval_ns = 1;  // and the sensor's interval.
  };

  void Add(const Guess& guess) { guesses_.push_back(guess); }

  // Each asks whether the next sample refutes a guess. Is it stamped by an earlier clock? If the answer must
  // be `exact`, nothing else speaks for the stamp, which may be a backlog's.
  std::optional<Refutation> FindClock(int64_t next_ns, const Slotter& slotter,
                                      std::optional<int64_t> arrival_ns, bool exact) const;
  // Does it show an earlier cadence, give or take a share of it?
  std::optional<Refutation> FindRate(int64_t next_ns, double interval_ns, double tolerance) const;
  // Does it, after a pause as long as the one before, show the sensor's real pace?
  std::optional<Refutation> FindPace(int64_t next_ns, std::span<const TimedValue> rows) const;
  // Have the samples since a clock was set back turned out to be the same as those before?
  std::optional<Refutation> FindResend(const Slotter& slotter) const;

  // Takes the guess back. Returns how many rows have new stamps; rows that came early move to `early`. Where
  // the slots are `locked` to the sensor, new stamps are whole intervals apart.
  uint64_t Retract(const Refutation& refutation, bool locked, std::vector<TimedValue>& rows,
                   std::vector<TimedValue>& early);

  // A late sample has filled the slot of this stamp.
  void NoteBacklog(int64_t time_ns);
  // The daemon's clock agrees with the sensor's. Returns whether that has settled anything.
  bool ConfirmClock();
  // Makes final those whose trials have ended. Returns when the next one does.
  double Expire(double age_ns);
  // The row now has a stamp that is later by so much.
  void NoteShift(uint64_t row, double by_ns);
  // The rows before this one have gone.
  void DropBefore(uint64_t row);

  std::span<const Guess> all() const { return guesses_; }
  void Transfer(Archive& archive) { archive(1, guesses_); }

 private:
  uint64_t Restamp(const Refutation& refutation, std::span<TimedValue> rows, bool locked);

  std::vector<Guess> guesses_;
};

}  // namespace takens
