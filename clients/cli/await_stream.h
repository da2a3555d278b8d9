#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "takens/client/api.h"

namespace takens::cli {

// Asks the API until the stream exists and `applied` holds for it. Throws, with the likely cause, once the
// daemon has had nothing queued for `patience`.
v1::StreamStatus AwaitStream(const client::Api& api, const std::string& stream,
                             std::chrono::milliseconds patience,
                             const std::function<bool(const v1::StreamStatus&)>& applied);

}  // namespace takens::cli
