#pragma once

#include <string>
#include <string_view>

#include "wire/run_name.h"

namespace takens {

// Why this cannot name a stream, or nothing.
std::string FaultOfName(std::string_view stream);

// Names a stream from a message's topic and from the name in its payload, either of which may be empty.
class StreamNamer {
 public:
  // As PayloadOptions::stream and fallback_stream.
  StreamNamer(std::string pattern, std::string fallback);

  // Valid until the next call. Throws MalformedPayload if the result is too long, or not UTF-8.
  RunName Name(std::string_view topic, std::string_view name = {});

 private:
  std::string pattern_;
  std::string fallback_;
  std::string expanded_;
};

}  // namespace takens
