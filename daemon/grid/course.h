#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "archive/archive.h"
#include "grid/opening.h"

namespace takens {

// How far a clock that is put right may miss its old course, in intervals.
inline constexpr double kJitterIntervals = 2;

// A sample as it was stamped.
struct LoggedSample {
  TimedValue sample;
  bool late = false;         // It was behind the newest, and did not move the stream's time on.
  bool follows_cut = false;  // The log has let go of the samples just before it.
  bool restamped = false;    // A rollback has moved it, and counted that.
  bool off_cadence = false;  // It came in a spell at another rate than the slots now have.
  uint32_t count = 1;        // Of the gathered samples that it stands for.
  double span_ns = 0;        // The first of those came so much earlier.

  void Transfer(Archive& archive) {
    archive(1, sample)(2, late)(3, follows_cut)(4, restamped)(5, span_ns)(6, count)(7, off_cadence);
    archive.Require(span_ns >= 0 && span_ns < 1e20, "a logged sample's span is out of range");
  }
};

// The likeliest true times of samples whose clock may have leapt. They fall into runs, between leaps. The
// newest run's clock is taken to be right, and time does not run backwards. So, from the newest back, a run
// keeps its stamps if they fit between its neighbours', and otherwise closes up behind the run after it.
//
// No sample is lost or changed, so a course that was wrong is put right by the next one.
class Course {
 public:
  struct Pace {
    double interval_ns = 1;
    double near_ns = 1;   // A longer interval is a leap.
    bool locked = false;  // Runs last for whole intervals.
  };

  // `before_ns` is the newest stamp before the samples. `next_ns` is the first of a run still to come.
  Course(std::optional<int64_t> before_ns, std::span<const LoggedSample> samples,
         std::optional<int64_t> next_ns, const Pace& pace);

  int64_t TimeOf(size_t sample) const;
  // How far the stamps just before this sample have moved.
  double ShiftBefore(size_t sample) const;

  // The first sample whose interval from the one before it is another in `other`.
  std::optional<size_t> FirstDifference(const Course& other) const;
  // The first sample of the last run, if that has moved.
  std::optional<size_t> LastRunIfMoved() const;
  // If `next_ns` carries on from an earlier run, `waited_ns` later, and the runs since
  // would take far longer than that: their first sample.
  std::optional<size_t> Interruption(int64_t next_ns, double waited_ns) const;

 private:
  struct Run {
    size_t first = 0;  // Of its samples.
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    double shift_ns = 0;
    double intervals = 0;  // Its length, if its samples are put whole intervals apart.
  };

  void Fit(std::optional<int64_t> bound_ns);
  bool IsDetour(size_t index, int64_t bound_ns) const;
  const Run& RunOf(size_t sample) const;

  std::span<const LoggedSample> samples_;
  Pace pace_;
  std::vector<Run> runs_;
};

}  // namespace takens
