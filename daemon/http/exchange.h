#pragma once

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
};

// {"error": message}. `message` must be UTF-8.
HttpResponse HttpError(int status, std::string_view message);

}  // namespace takens
