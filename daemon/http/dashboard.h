#pragma once

#include <optional>
#include <string_view>

#include "http/api_backend.h"
#include "http/exchange.h"

// The dashboard's files, and the routes that feed it.

namespace takens {

// They are the same for every daemon, so they need no token. Empty if `path` is not one of them.
std::optional<HttpResponse> DashboardFile(std::string_view path);

// The daemon's status, and a few words on each stream.
HttpResponse ShowOverview(ApiBackend& backend);
// Both take the query of the request. A stream is named there, since a browser rewrites paths such as "..".
HttpResponse ShowHistory(ApiBackend& backend, std::string_view query);
HttpResponse ShowAttractor(ApiBackend& backend, std::string_view query);

}  // namespace takens
