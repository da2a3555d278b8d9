#pragma once

#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "http/api_backend.h"
#include "http/exchange.h"
#include "http/metrics_settings.h"
#include "wire/point_times.h"

namespace takens {

struct ApiAccess {
  std::string token;  // Empty means that none is needed.
  // A Host header must be one of these, "localhost" or a loopback address. Any other name may be a web
  // page's own, pointed at this machine to make a browser read the API for it.
  std::vector<std::string> hosts;
  bool any_address = false;  // Or any IP address, when the server listens beyond loopback.
};

// The read-only routes, apart from any socket.
class Api {
 public:
  explicit Api(ApiBackend& backend) : backend_(backend) {}

  static Lane LaneOf(const HttpRequest& request);

  // Any thread may call these.
  void SetAccess(ApiAccess access);
  void SetMetrics(MetricsSettings metrics);
  // A long answer is given up if `stop` is requested.
  HttpResponse Answer(const HttpRequest& request, const std::stop_token& stop);

 private:
  std::optional<HttpResponse> Refusal(const HttpRequest& request, std::string_view path);
  HttpResponse ShowDaemon(std::string_view query);
  HttpResponse ListStreams(std::string_view query, const std::stop_token& stop);
  HttpResponse ShowStream(std::string_view encoded_name, std::string_view query);
  // Of every stream, if the name is empty.
  HttpResponse ListRows(std::string_view encoded_name, std::string_view query, const std::stop_token& stop);
  HttpResponse ShowMetrics(const std::stop_token& stop);
  HttpResponse WithStream(std::string_view encoded_name,
                          const std::function<HttpResponse(const StreamReport&)>& answer);

  ApiBackend& backend_;
  PointTimes point_times_;
  std::mutex mutex_;
  ApiAccess access_;
  MetricsSettings metrics_;
};

}  // namespace takens
