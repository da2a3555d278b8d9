#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/input.h"
#include "wire/label.h"
#include "wire/run_name.h"

namespace takens {

// Thrown by a payload reader to refuse a whole message. The text is the cause, safe for a log.
class MalformedPayload : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What a time in a payload is, as far as the payload alone shows.
enum class TimeBasis : uint8_t {
  kUnix,
  kAssumedSeconds,  // A count that only its size makes seconds.
  kLocalClock,      // A reading in a zone with daylight saving, counted as if it were UTC.
};

struct PayloadTime {
  int64_t ns = 0;
  TimeBasis basis = TimeBasis::kUnix;
};

// A time that only its stream's earlier ones can settle.
struct DoubtfulTime {
  size_t run = 0;
  size_t sample = 0;
  TimeBasis basis = TimeBasis::kUnix;
};

// What one message held, as runs of samples in flat buffers that are reused for the next message.
class DecodedBatch {
 public:
  void Clear();

  // Starts a run. Throws MalformedPayload if there are too many.
  void Begin(std::string_view stream, bool reset = false, uint64_t backfill_id = 0, uint64_t receipt = 0);
  void Begin(const RunName& name);
  // These extend the latest run.
  void AddValue(double value) {
    values_.push_back(value);
    ++parts_.back().value_count;
  }
  void MarkRemoval() { parts_.back().removal = true; }
  void AddValues(std::span<const double> values);
  void AddTimes(std::span<const int64_t> times_ns);
  void AddTime(PayloadTime time);
  // Extends the latest run if it is of this sensor and as timed, and otherwise starts one.
  void Add(const RunName& name, double value, std::optional<PayloadTime> time);
  void AddLabel(std::string_view pointer, std::string_view text, bool is_number);

  // Valid until the batch next changes.
  RunName NameOf(size_t index) const {
    const Part& part = parts_[index];
    const char* const name = names_.data() + part.name_at;
    return {{name, part.name_size},
            {name + part.name_size, part.sensor_size},
            part.suffix_size,
            part.may_be_shared};
  }
  std::span<const Label> labels() const { return std::span(labels_).first(label_count_); }
  std::span<const DoubtfulTime> doubtful_times() const { return doubtful_times_; }
  int64_t& TimeAt(size_t index, size_t sample) { return times_ns_[parts_[index].times_at + sample]; }

  // `name` must not point into the batch.
  void Rename(size_t index, const RunName& name);
  // Leaves out the runs that were renamed to nothing.
  void RemoveUnnamed();
  // For a run with times, once the doubtful ones are settled.
  void Prepend(size_t index, double value, int64_t time_ns);
  // Makes room for the times of a run that has none. The span is valid until the batch next changes.
  std::span<int64_t> MakeTimes(size_t index);

  // Notes that some or all of the message was left out. The first cause is kept.
  void NoteError(std::string_view cause);
  const std::string& error() const { return error_; }
  // For the log: something has been inferred that a person should know of. The first is kept.
  void Notify(std::string notice);
  const std::string& notice() const { return notice_; }

  size_t size() const { return parts_.size(); }
  Input operator[](size_t index) const;

 private:
  struct Part {
    size_t name_at = 0;
    size_t name_size = 0;
    size_t sensor_size = 0;  // It follows the name.
    size_t suffix_size = 0;
    size_t values_at = 0;
    size_t value_count = 0;
    size_t times_at = 0;
    size_t time_count = 0;
    uint64_t backfill_id = 0;
    uint64_t receipt = 0;
    bool reset = false;
    bool may_be_shared = false;
    bool removal = false;
  };

  std::vector<Part> parts_;
  std::string names_;
  std::vector<double> values_;
  std::vector<int64_t> times_ns_;
  std::vector<DoubtfulTime> doubtful_times_;
  std::vector<Label> labels_;  // Those past the count only keep their buffers.
  size_t label_count_ = 0;
  std::string error_;
  std::string notice_;
};

}  // namespace takens
