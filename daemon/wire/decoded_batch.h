#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/input.h"

namespace takens {

// Thrown by a payload reader to refuse a whole message. The text is the cause, safe for a log.
class MalformedPayload : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What one message held, as runs of samples in flat buffers that are reused for the next message.
class DecodedBatch {
 public:
  void Clear();

  // Starts a run. Throws MalformedPayload if there are too many.
  void Begin(std::string_view stream, bool reset = false, uint64_t backfill_id = 0, uint64_t receipt = 0);
  // These extend the latest run.
  void AddValue(double value) {
    values_.push_back(value);
    ++parts_.back().value_count;
  }
  void MarkRemoval() { parts_.back().removal = true; }
  void AddValues(std::span<const double> values);
  void AddTimes(std::span<const int64_t> times_ns);
  // Extends the latest run if it is of this stream and as timed, and otherwise starts one.
  void Add(std::string_view stream, double value, std::optional<int64_t> time_ns);

  // Makes room for the times of a run that has none. The span is valid until the batch next changes.
  std::span<int64_t> MakeTimes(size_t index);

  // Notes that some or all of the message was left out. The first cause is kept.
  void NoteError(std::string_view cause);
  const std::string& error() const { return error_; }

  size_t size() const { return parts_.size(); }
  Input operator[](size_t index) const;

 private:
  struct Part {
    size_t name_at = 0;
    size_t name_size = 0;
    size_t values_at = 0;
    size_t value_count = 0;
    size_t times_at = 0;
    size_t time_count = 0;
    uint64_t backfill_id = 0;
    uint64_t receipt = 0;
    bool reset = false;
    bool removal = false;
  };

  std::string_view NameOf(const Part& part) const { return {names_.data() + part.name_at, part.name_size}; }

  std::vector<Part> parts_;
  std::string names_;
  std::vector<double> values_;
  std::vector<int64_t> times_ns_;
  std::string error_;
};

}  // namespace takens
