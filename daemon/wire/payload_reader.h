#pragma once

#include <memory>
#include <string_view>

#include "wire/decoded_batch.h"
#include "wire/payload_options.h"

namespace takens {

// One payload format.
class PayloadReader {
 public:
  virtual ~PayloadReader() = default;

  // Adds the payload's samples to `batch`. `topic` is empty if the message has none. Throws MalformedPayload.
  virtual void Read(std::string_view topic, std::string_view payload, DecodedBatch& batch) = 0;
};

std::unique_ptr<PayloadReader> MakeProtobufReader();
std::unique_ptr<PayloadReader> MakeTextReader(const PayloadOptions& options);
std::unique_ptr<PayloadReader> MakeJsonReader(const PayloadOptions& options);
std::unique_ptr<PayloadReader> MakeArrayReader(const PayloadOptions& options);

}  // namespace takens
