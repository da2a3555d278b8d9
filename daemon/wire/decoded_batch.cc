#include "wire/decoded_batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/options.h"
#include "wire/payload_options.h"

namespace takens {

void DecodedBatch::Clear() {
  // One huge message must not leave its buffers behind for good.
  constexpr size_t kMostKept = 1 << 17;
  if (values_.size() + times_ns_.size() + parts_.size() > kMostKept) *this = DecodedBatch();
  parts_.clear();
  names_.clear();
  values_.clear();
  times_ns_.clear();
  doubtful_times_.clear();
  label_count_ = 0;
  error_.clear();
  notice_.clear();
}

void DecodedBatch::Begin(std::string_view stream, bool reset, uint64_t backfill_id, uint64_t receipt) {
  if (parts_.size() == kMaxPartsPerMessage) {
    throw MalformedPayload(fmt::format("it holds more than {} runs of samples", kMaxPartsPerMessage));
  }
  // The engine refuses a long name, and one byte over is enough for that.
  stream = stream.substr(0, kMaxStreamNameBytes + 1);
  parts_.push_back({.name_at = names_.size(),
                    .name_size = stream.size(),
                    .values_at = values_.size(),
                    .times_at = times_ns_.size(),
                    .backfill_id = backfill_id,
                    .receipt = receipt,
                    .reset = reset});
  names_ += stream;
}

void DecodedBatch::Begin(const RunName& name) {
  Begin(name.stream);
  Part& part = parts_.back();
  part.suffix_size = name.suffix_size;
  part.may_be_shared = name.may_be_shared;
  if (name.sensor.empty()) return;
  part.sensor_size = std::min(name.sensor.size(), kMaxStreamNameBytes + 1);
  names_.append(name.sensor, 0, part.sensor_size);
}

void DecodedBatch::AddValues(std::span<const double> values) {
  values_.insert(values_.end(), values.begin(), values.end());
  parts_.back().value_count += values.size();
}

void DecodedBatch::AddTimes(std::span<const int64_t> times_ns) {
  times_ns_.insert(times_ns_.end(), times_ns.begin(), times_ns.end());
  parts_.back().time_count += times_ns.size();
}

void DecodedBatch::AddTime(PayloadTime time) {
  const size_t sample = parts_.back().time_count++;
  times_ns_.push_back(time.ns);
  if (time.basis != TimeBasis::kUnix) doubtful_times_.push_back({parts_.size() - 1, sample, time.basis});
}

void DecodedBatch::Add(const RunName& name, double value, std::optional<PayloadTime> time) {
  const auto is_its_sensor = [&](const RunName& run) {
    return run.stream == name.stream && run.sensor == name.sensor;
  };
  const bool continues = !parts_.empty() && is_its_sensor(NameOf(parts_.size() - 1)) &&
                         (parts_.back().time_count > 0) == time.has_value();
  if (!continues) Begin(name);
  AddValue(value);
  if (time) AddTime(*time);
}

void DecodedBatch::AddLabel(std::string_view pointer, std::string_view text, bool is_number) {
  if (label_count_ == labels_.size()) labels_.emplace_back();
  Label& label = labels_[label_count_++];
  label.pointer = pointer;
  label.text = text;
  label.is_number = is_number;
}

void DecodedBatch::Rename(size_t index, const RunName& name) {
  Part& part = parts_[index];
  part.name_at = names_.size();
  part.name_size = name.stream.size();
  part.sensor_size = 0;
  part.suffix_size = name.suffix_size;
  names_ += name.stream;
}

void DecodedBatch::RemoveUnnamed() {
  const auto unnamed = [](const Part& part) { return part.name_size == 0; };
  std::erase_if(doubtful_times_, [&](const DoubtfulTime& time) { return unnamed(parts_[time.run]); });
  std::vector<size_t> new_index;
  new_index.reserve(parts_.size());
  size_t kept = 0;
  for (const Part& part : parts_) new_index.push_back(unnamed(part) ? kept : kept++);
  for (DoubtfulTime& time : doubtful_times_) time.run = new_index[time.run];
  std::erase_if(parts_, unnamed);
}

void DecodedBatch::Prepend(size_t index, double value, int64_t time_ns) {
  const auto move_to_end = [](auto& buffer, size_t& at, size_t& count, auto first) {
    const size_t end = buffer.size();
    buffer.resize(end + 1 + count, first);
    std::copy_n(buffer.data() + std::exchange(at, end), count++, buffer.data() + end + 1);
  };
  Part& part = parts_[index];
  move_to_end(values_, part.values_at, part.value_count, value);
  move_to_end(times_ns_, part.times_at, part.time_count, time_ns);
}

std::span<int64_t> DecodedBatch::MakeTimes(size_t index) {
  Part& part = parts_[index];
  part.times_at = times_ns_.size();
  part.time_count = part.value_count;
  times_ns_.resize(part.times_at + part.time_count);
  return std::span(times_ns_).last(part.time_count);
}

void DecodedBatch::NoteError(std::string_view cause) {
  if (error_.empty()) error_ = cause;
}

void DecodedBatch::Notify(std::string notice) {
  if (notice_.empty()) notice_ = std::move(notice);
}

Input DecodedBatch::operator[](size_t index) const {
  const Part& part = parts_[index];
  return {.kind = part.removal            ? InputKind::kForget
                  : part.backfill_id != 0 ? InputKind::kBackfill
                                          : InputKind::kSamples,
          .stream = NameOf(index).stream,
          .samples = {.values = std::span(values_).subspan(part.values_at, part.value_count),
                      .times_ns = std::span(times_ns_).subspan(part.times_at, part.time_count),
                      .reset = part.reset},
          .backfill_id = part.backfill_id,
          .receipt = part.receipt};
}

}  // namespace takens
