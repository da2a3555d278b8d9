#pragma once

#include <map>
#include <string>

#include "text/number.h"
#include "wire/decoder.h"

namespace takens {

// As "name: value value @ time time; name: value", and then " ! cause" if there is an error.
inline std::string Show(const DecodedBatch& batch) {
  std::string text;
  for (size_t i = 0; i < batch.size(); ++i) {
    const Input input = batch[i];
    text += (i > 0 ? "; " : "") + std::string(input.stream) + ":";
    for (const double value : input.samples.values) AppendNumber(text += ' ', value);
    if (!input.samples.times_ns.empty()) text += " @";
    for (const int64_t time_ns : input.samples.times_ns) text += " " + std::to_string(time_ns);
  }
  return batch.error().empty() ? text : text + " ! " + batch.error();
}

// A decoder with a register of its own.
class LoneDecoder {
 public:
  explicit LoneDecoder(PayloadOptions options) : options_(std::move(options)) { Restart(); }

  const DecodedBatch& Decode(std::string_view topic, std::string_view payload, int64_t arrival_ns = 0) {
    return decoder_->Decode(topic, payload, arrival_ns);
  }

  // Keeps only what was saved.
  void Restart() {
    sensors_.emplace().SaveWith(
        [this](std::string_view stream, std::string_view record) { saved_[std::string(stream)] = record; });
    for (const auto& [stream, record] : saved_) sensors_->Restore(stream, record);
    decoder_.emplace(options_, *sensors_);
  }

  SensorRegister& sensors() { return *sensors_; }

 private:
  PayloadOptions options_;
  std::map<std::string, std::string> saved_;
  std::optional<SensorRegister> sensors_;
  std::optional<Decoder> decoder_;
};

}  // namespace takens
