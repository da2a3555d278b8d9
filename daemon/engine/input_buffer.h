#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/input.h"

namespace takens {

// Copies of inputs, packed so that adding one allocates nothing once the buffer has been used.
class InputBuffer {
 public:
  void Add(const Input& input);
  void Clear();

  // Valid until the buffer changes.
  Input operator[](size_t index) const;
  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  size_t bytes() const;

 private:
  // Each range ends at the offset given here, and begins where the previous entry's ended.
  struct Entry {
    size_t name_end = 0;
    size_t values_end = 0;
    size_t times_end = 0;
    uint64_t position = 0;
    uint64_t backfill_id = 0;
    uint64_t receipt = 0;
    std::optional<int64_t> arrival_ns;
    InputKind kind = InputKind::kSamples;
    bool reset = false;
  };

  std::vector<Entry> entries_;
  std::string names_;
  std::vector<double> values_;
  std::vector<int64_t> times_ns_;
};

}  // namespace takens
