#include "wire/sensor_register.h"

#include <algorithm>
#include <cmath>

#include "archive/envelope.h"

namespace takens {

SensorRegister::SensorRegister(size_t capacity)
    : records_(std::max(capacity, kRecentNames), std::bind_front(&SensorRegister::Release, this)) {}

bool SensorRegister::Release(std::string_view stream) {
  if (exists_ && exists_(stream)) return false;
  Publish(stream, {});
  save_(stream, {});
  return true;
}

void SensorRegister::Restore(std::string_view stream, std::string_view record) {
  if (SensorRecord loaded; !record.empty() && LoadSealed(record, {stream}, loaded)) {
    Publish(stream, loaded.trunk);
    records_[stream] = std::move(loaded);
  } else {
    Publish(stream, {});
    records_.Erase(stream);
  }
}

void SensorRegister::Update(std::string_view stream, const std::function<void(SensorRecord&)>& change) {
  SensorRecord& record = records_[stream];
  change(record);
  if (record.is_branch) Publish(stream, record.trunk);
  save_(stream, Seal(Archive::Save(record), {stream}));
}

void SensorRegister::Forget(std::string_view stream) {
  nameless_.Erase(stream);
  Publish(stream, {});
  if (records_.Erase(stream)) save_(stream, {});
}

void SensorRegister::Publish(std::string_view stream, std::string_view trunk) {
  if (branches_ != nullptr) branches_->Set(stream, trunk);
}

bool SensorRegister::NoteNameless(std::string_view stream, double value) {
  auto& range = nameless_[stream];
  const bool first = !range;
  const auto [least, greatest] = range.value_or(std::pair(value, value));
  range = {std::fmin(least, value), std::fmax(greatest, value)};
  return first;
}

bool SensorRegister::ContinueNameless(std::string_view stream, double value) {
  constexpr double kDrift = 0.05;  // Of its size, for a value that has hardly moved so far.
  const auto* range = nameless_.Find(stream);
  if (range == nullptr || !*range) return false;
  const auto [least, greatest] = **range;
  const double margin = kDrift * std::abs(value);
  return value >= least - margin && value <= greatest + margin && nameless_.Erase(stream);
}

}  // namespace takens
