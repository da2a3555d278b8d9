#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "events/event.h"
#include "stream/forecast.h"

namespace takens {

inline constexpr std::string_view kForecastTopic = "forecast/";
inline constexpr std::string_view kEventTopic = "event/";

inline void MakeTopic(std::string_view kind, std::string_view stream, std::string& topic) {
  topic.assign(kind).append(stream).push_back('\0');
}

// Writes what the daemon publishes. Once warm, it allocates nothing for a forecast. One for each thread.
class Encoder {
 public:
  // Valid until the next call.
  struct Frames {
    std::string_view topic;  // "forecast/NAME\0" or "event/NAME\0".
    std::string_view payload;
  };

  Encoder();
  ~Encoder();

  Frames Encode(std::string_view stream, const Forecast& forecast);
  Frames Encode(std::string_view stream, const Event& event, int64_t now_ns);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

}  // namespace takens
