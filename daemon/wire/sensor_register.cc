#include "wire/sensor_register.h"

#include <algorithm>

#include "archive/envelope.h"

namespace takens {

SensorRegister::SensorRegister(size_t capacity)
    : records_(std::max(capacity, kRecentNames), std::bind_front(&SensorRegister::Release, this)) {}

bool SensorRegister::Release(std::string_view stream) {
  if (exists_ && exists_(stream)) return false;
  save_(stream, {});
  return true;
}

void SensorRegister::Restore(std::string_view stream, std::string_view record) {
  if (SensorRecord loaded; !record.empty() && LoadSealed(record, {stream}, loaded)) {
    records_[stream] = std::move(loaded);
  } else {
    records_.Erase(stream);
  }
}

void SensorRegister::Update(std::string_view stream, const std::function<void(SensorRecord&)>& change) {
  SensorRecord& record = records_[stream];
  change(record);
  save_(stream, Seal(Archive::Save(record), {stream}));
}

void SensorRegister::Forget(std::string_view stream) {
  nameless_.Erase(stream);
  if (records_.Erase(stream)) save_(stream, {});
}

}  // namespace takens
