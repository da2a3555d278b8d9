#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "wire/count_units.h"
#include "wire/decoded_batch.h"
#include "wire/local_times.h"
#include "wire/payload_options.h"
#include "wire/payload_reader.h"
#include "wire/sample_clock.h"
#include "wire/sensor_router.h"

namespace takens {

// Turns one source's messages into the engine's inputs. Any bytes are acceptable. Once warm, it allocates
// nothing for a well-formed message.
class Decoder {
 public:
  // `sensors` must outlive it.
  Decoder(const PayloadOptions& options, SensorRegister& sensors);

  // The result is valid until the next call. If it has an error, it still holds what could safely be kept.
  // `topic` is empty if the message has none. Without `arrival_ns`, samples without times stay so.
  const DecodedBatch& Decode(std::string_view topic, std::string_view payload,
                             std::optional<int64_t> arrival_ns);

 private:
  void ReadWith(PayloadReader& reader, std::string_view topic, std::string_view payload);
  bool ReadAsSampleBatch(std::string_view payload);
  void StampUntimed(int64_t arrival_ns);

  const bool names_sensors_;  // The format can name a sensor apart from its stream.
  std::unique_ptr<PayloadReader> reader_;
  std::unique_ptr<PayloadReader> protobuf_reader_;  // Only for `also_protobuf`.
  SensorRouter router_;
  CountUnits count_units_;
  LocalTimes local_times_;
  std::optional<SampleClock> clock_;
  DecodedBatch batch_;
};

}  // namespace takens
