#include "http/api.h"

#include <algorithm>

#include "config/address.h"
#include "http/daemon_metrics.h"
#include "http/dashboard.h"
#include "http/row_table.h"
#include "http/stream_metrics.h"
#include "http/target.h"
#include "takens/v1/takens.pb.h"
#include "text/ascii.h"
#include "text/printable.h"
#include "wire/json.h"
#include "wire/messages.h"

namespace takens {
namespace {

constexpr std::string_view kHealthPath = "/healthz";
constexpr std::string_view kBackupPath = "/api/v1/backup";
constexpr std::string_view kProtobufType = "application/x-protobuf";

std::string_view PathOf(const HttpRequest& request) {
  return request.target.substr(0, request.target.find('?'));
}

bool WantsProtobuf(std::string_view query) { return QueryValue(query, "format") == "protobuf"; }

bool IsAllowedHost(std::string_view header, const ApiAccess& access) {
  if (const size_t colon = header.rfind(':'); colon != std::string_view::npos) {
    if (std::ranges::all_of(header.substr(colon + 1), IsDigit)) header = header.substr(0, colon);
  }
  if (header.ends_with(']') && Consume(header, "[")) header.remove_suffix(1);
  const std::string host(header);
  const auto is_host = [&host](std::string_view name) { return EqualIgnoringCase(host, name); };
  return is_host("localhost") || IsLoopback(host) || (access.any_address && IsIpAddress(host)) ||
         std::ranges::any_of(access.hosts, is_host);
}

// Takes the same time wherever the first wrong character is.
bool HasToken(std::string_view authorization, std::string_view token) {
  constexpr std::string_view kScheme = "Bearer ";
  if (!EqualIgnoringCase(authorization.substr(0, kScheme.size()), kScheme)) return false;
  const std::string_view given = Trim(authorization.substr(kScheme.size()));
  size_t difference = given.size() ^ token.size();
  for (size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<uint8_t>(given[i] ^ token[i % token.size()]);
  return difference == 0;
}

}  // namespace

HttpResponse HttpError(int status, std::string_view message) {
  std::string body = R"({"error":)";
  AppendJsonString(body, message);
  return {status, body + '}'};
}

void Api::SetAccess(ApiAccess access) {
  const std::scoped_lock lock(mutex_);
  access_ = std::move(access);
}

void Api::SetMetrics(MetricsSettings metrics) {
  const std::scoped_lock lock(mutex_);
  metrics_ = std::move(metrics);
}

Lane Api::LaneOf(const HttpRequest& request) {
  constexpr std::string_view kOfAllStreams[] = {"/api/v1/overview", "/api/v1/streams", "/api/v1/forecasts",
                                                "/metrics", kBackupPath};
  std::string_view path = PathOf(request);
  if (path == kHealthPath) return Lane::kAtOnce;
  if (path.ends_with('/')) path.remove_suffix(1);
  return std::ranges::count(kOfAllStreams, path) > 0 ? Lane::kLarge : Lane::kSmall;
}

HttpResponse Api::Answer(const HttpRequest& request, const std::stop_token& stop) {
  std::string_view path = PathOf(request);
  if (std::optional<HttpResponse> refusal = Refusal(request, path)) return *std::move(refusal);

  if (path == kHealthPath) {
    return backend_.Healthy() ? HttpResponse{200, R"({"status":"ok"})"}
                              : HttpError(503, "the daemon is making no progress");
  }
  if (std::optional<HttpResponse> file = DashboardFile(path)) return *std::move(file);
  const std::string_view query = request.target.substr(std::min(path.size() + 1, request.target.size()));
  if (path == "/api/v1/overview") return ShowOverview(backend_);
  if (path == "/api/v1/history") return ShowHistory(backend_, query);
  if (path == "/api/v1/attractor") return ShowAttractor(backend_, query);
  if (path == "/api/v1/daemon") return ShowDaemon(query);
  if (path == "/api/v1/streams" || path == "/api/v1/streams/") return ListStreams(query, stop);
  if (Consume(path, "/api/v1/streams/")) return ShowStream(path, query);
  if (path == kBackupPath) return backend_.Backup();
  if (path == "/metrics") return ShowMetrics(stop);
  if (path == "/api/v1/forecasts") return ListRows("", query, stop);
  if (Consume(path, "/api/v1/forecasts/")) return ListRows(path, query, stop);
  return HttpError(404, "there is nothing at " + Quoted(path));
}

std::optional<HttpResponse> Api::Refusal(const HttpRequest& request, std::string_view path) {
  const std::scoped_lock lock(mutex_);
  if (request.host && !IsAllowedHost(*request.host, access_)) {
    return HttpError(403, "the host " + Quoted(*request.host) + " is not allowed; see --http-host");
  }
  // A load balancer's probe has no token, nor has a browser until the page asks for it. Neither learns
  // anything of the streams.
  const bool open = access_.token.empty() || path == kHealthPath || DashboardFile(path);
  if (!open && !HasToken(request.authorization, access_.token)) {
    return HttpError(401, "this needs the daemon's token, as Authorization: Bearer TOKEN");
  }
  if (request.method != "GET" && request.method != "HEAD") return HttpError(405, "the API is read-only");
  return std::nullopt;
}

HttpResponse Api::ShowDaemon(std::string_view query) {
  v1::DaemonStatus status;
  backend_.DescribeDaemon(status);
  if (WantsProtobuf(query)) return {200, status.SerializeAsString(), kProtobufType};
  return {200, ToJson(status)};
}

HttpResponse Api::ListStreams(std::string_view query, const std::stop_token& stop) {
  const bool binary = WantsProtobuf(query);
  v1::StreamList part;  // Parts written one after another parse as one list.
  backend_.DescribeDaemon(*part.mutable_daemon());
  std::string body =
      binary ? part.SerializeAsString() : R"({"daemon":)" + ToJson(part.daemon()) + R"(,"streams":[)";

  part.clear_daemon();
  v1::StreamStatus& status = *part.add_streams();
  for (StreamReport& report : backend_.ReportAll()) {
    if (stop.stop_requested()) return HttpError(503, "the daemon is stopping");
    Accuracy& accuracy = report.status.accuracy;
    if (!accuracy.error.empty()) accuracy.error.resize(1);
    if (!accuracy.naive_error.empty()) accuracy.naive_error.resize(1);
    status.Clear();
    ToMessage(report, status);
    if (binary) {
      part.AppendToString(&body);
    } else {
      AppendJson(body.back() == '[' ? body : body += ',', status);
    }
  }
  if (binary) return {200, std::move(body), kProtobufType};
  return {200, std::move(body) + "]}"};
}

HttpResponse Api::WithStream(std::string_view encoded_name,
                             const std::function<HttpResponse(const StreamReport&)>& answer) {
  const std::optional<std::string> name = PercentDecoded(encoded_name);
  if (!name) return HttpError(400, "a % in a stream's name must be written as %25");
  const std::optional<StreamReport> report = backend_.Report(*name);
  return report ? answer(*report) : HttpError(404, "there is no stream named " + Quoted(*name));
}

HttpResponse Api::ShowStream(std::string_view encoded_name, std::string_view query) {
  return WithStream(encoded_name, [query](const StreamReport& report) {
    v1::StreamStatus status;
    ToMessage(report, status);
    if (WantsProtobuf(query)) return HttpResponse{200, status.SerializeAsString(), kProtobufType};
    return HttpResponse{200, ToJson(status)};
  });
}

HttpResponse Api::ListRows(std::string_view encoded_name, std::string_view query,
                           const std::stop_token& stop) {
  std::optional<RowTable> table;
  try {
    table.emplace(query);
  } catch (const std::invalid_argument& error) {
    return HttpError(400, error.what());
  }
  if (!encoded_name.empty()) {
    return WithStream(encoded_name, [&](const StreamReport& report) {
      table->Add(report);
      return table->Finish(point_times_);
    });
  }
  backend_.Walk({[&](const StreamSummary& summary) { return table->Wants(summary.stream); },
                 [&](const StreamReport& report) { return table->Add(report) && !stop.stop_requested(); }});
  return stop.stop_requested() ? HttpError(503, "the daemon is stopping") : table->Finish(point_times_);
}

HttpResponse Api::ShowMetrics(const std::stop_token& stop) {
  v1::DaemonStatus daemon;
  backend_.DescribeDaemon(daemon);
  std::string text = DaemonMetrics(daemon, backend_.Counters());

  std::unique_lock lock(mutex_);
  StreamMetrics streams(metrics_);
  lock.unlock();
  backend_.Walk({[&](const StreamSummary& summary) { return streams.Count(summary); },
                 [&](const StreamReport& report) {
                   streams.Add(report);
                   return !stop.stop_requested();
                 }});
  if (stop.stop_requested()) return HttpError(503, "the daemon is stopping");
  streams.AppendTo(text);
  return {200, std::move(text), "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace takens
