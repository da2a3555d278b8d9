#include "wire/decoded_batch.h"

#include <fmt/format.h>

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
  error_.clear();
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

void DecodedBatch::AddValues(std::span<const double> values) {
  values_.insert(values_.end(), values.begin(), values.end());
  parts_.back().value_count += values.size();
}

void DecodedBatch::AddTimes(std::span<const int64_t> times_ns) {
  times_ns_.insert(times_ns_.end(), times_ns.begin(), times_ns.end());
  parts_.back().time_count += times_ns.size();
}

void DecodedBatch::Add(std::string_view stream, double value, std::optional<int64_t> time_ns) {
  const bool continues = !parts_.empty() && NameOf(parts_.back()) == stream &&
                         (parts_.back().time_count > 0) == time_ns.has_value();
  if (!continues) Begin(stream);
  AddValue(value);
  if (time_ns) AddTimes({&*time_ns, 1});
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

Input DecodedBatch::operator[](size_t index) const {
  const Part& part = parts_[index];
  return {.kind = part.removal            ? InputKind::kForget
                  : part.backfill_id != 0 ? InputKind::kBackfill
                                          : InputKind::kSamples,
          .stream = NameOf(part),
          .samples = {.values = std::span(values_).subspan(part.values_at, part.value_count),
                      .times_ns = std::span(times_ns_).subspan(part.times_at, part.time_count),
                      .reset = part.reset},
          .backfill_id = part.backfill_id,
          .receipt = part.receipt};
}

}  // namespace takens
