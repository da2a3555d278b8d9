#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace takens {

struct HttpRequest {
  std::string_view method;
  std::string_view target;
  std::optional<std::string_view> host;
  std::string_view authorization;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string_view content_type = "application/json";
  // Instead of a body: gives the next part of one, or nothing at its end. It must not throw.
  std::function<std::string()> parts;
};

// Requests wait only behind those in their own lane.
enum class Lane : uint8_t {
  kAtOnce,  // The answer is at hand, and is given on the thread of the sockets.
  kSmall,
  kLarge,
};

// {"error": message}. `message` must be UTF-8.
HttpResponse HttpError(int status, std::string_view message);

}  // namespace takens
