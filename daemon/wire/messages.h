#pragma once

#include <cstdint>
#include <string_view>

#include "engine/report.h"
#include "events/event.h"
#include "stream/forecast.h"

namespace takens {

namespace v1 {
class Event;
class Forecast;
class StreamStatus;
}  // namespace v1

// The core's results as the protocol's messages. Each fills an empty message.
void ToMessage(std::string_view stream, const Forecast& forecast, v1::Forecast& message);
// `now_ns` dates an event of a stream that has no times.
void ToMessage(std::string_view stream, const Event& event, int64_t now_ns, v1::Event& message);
void ToMessage(const StreamReport& report, v1::StreamStatus& message);

}  // namespace takens
