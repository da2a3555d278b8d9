#pragma once

#include <string>
#include <string_view>

#include "takens/v1/takens.pb.h"

namespace takens::cli {

inline constexpr std::string_view kEventCsvHeader = "stream,origin,time,kind,side,ended,detail\n";

// Unless the event is `timed`, its time is left empty.
std::string EventCsvRow(const v1::Event& event, bool timed);

}  // namespace takens::cli
