#include "engine/input_buffer.h"

namespace takens {

void InputBuffer::Add(const Input& input) {
  const Samples& samples = input.samples;
  names_ += input.stream;
  values_.insert(values_.end(), samples.values.begin(), samples.values.end());
  times_ns_.insert(times_ns_.end(), samples.times_ns.begin(), samples.times_ns.end());
  entries_.push_back({names_.size(), values_.size(), times_ns_.size(), input.position, input.backfill_id,
                      input.receipt, samples.arrival_ns, input.kind, samples.reset});
}

void InputBuffer::Clear() {
  // One huge burst should not hold its memory for good.
  constexpr size_t kKeptBytes = size_t{256} << 10;
  if (bytes() > kKeptBytes) {
    *this = {};
    names_.shrink_to_fit();
  }
  entries_.clear();
  names_.clear();
  values_.clear();
  times_ns_.clear();
}

Input InputBuffer::operator[](size_t index) const {
  const Entry before = index == 0 ? Entry{} : entries_[index - 1];
  const Entry& entry = entries_[index];
  return {.kind = entry.kind,
          .stream = std::string_view(names_).substr(before.name_end, entry.name_end - before.name_end),
          .samples = {.values = std::span(values_).first(entry.values_end).subspan(before.values_end),
                      .times_ns = std::span(times_ns_).first(entry.times_end).subspan(before.times_end),
                      .reset = entry.reset,
                      .arrival_ns = entry.arrival_ns},
          .position = entry.position,
          .backfill_id = entry.backfill_id,
          .receipt = entry.receipt};
}

size_t InputBuffer::bytes() const {
  return entries_.size() * sizeof(Entry) + names_.size() + values_.size() * sizeof(double) +
         times_ns_.size() * sizeof(int64_t);
}

}  // namespace takens
