#include "daemon_flags.h"

#include <fmt/format.h>

#include "config/address.h"
#include "config/words.h"
#include "service_config/secrets.h"
#include "takens/v1/takens.pb.h"
#include "text/duration.h"
#include "zeromq/curve_keys.h"

namespace takens::cli {
namespace {

constexpr const char* kDaemonHeading = "Reaching the daemon";

}  // namespace

void DaemonFlags::AddIngest(Command& command) {
  AddSocket(command, "--to", "Its ingest socket", client::kDefaultIngestEndpoint);
  AddHttp(command);
}

void DaemonFlags::AddPublish(Command& command) {
  AddSocket(command, "--from", "Its publish socket", client::kDefaultPublishEndpoint);
}

void DaemonFlags::AddApi(Command& command) {
  command.Group(kDaemonHeading);
  AddHttp(command);
}

void DaemonFlags::AddSocket(Command& command, const std::string& flag, const std::string& help,
                            const std::string& endpoint) {
  endpoint_ = endpoint;
  command.Group(kDaemonHeading);
  command.Flag(flag, "ENDPOINT", fmt::format("{} [{}]", help, endpoint),
               [this](const std::string& word) { endpoint_ = ToConnectEndpoint(word); });
  command.Flag("--wait", "DURATION", "How long it may take to answer [3s]", [this](const std::string& word) {
    timeout_ = std::chrono::milliseconds(ToDurationWithin(word, kMillisecondNs, 7 * kDayNs) / kMillisecondNs);
  });
  command.Flag("--curve-key", "FILE", "Our secret key, from takens keygen",
               [this](const std::string& word) { keys_.secret_key = ReadCurveKey(word); });
  command.Flag("--curve-server", "FILE", "The daemon's public key",
               [this](const std::string& word) { keys_.daemon_public_key = ReadCurveKey(word); });
}

void DaemonFlags::AddHttp(Command& command) {
  command.Flag("--http", "HOST:PORT", fmt::format("Its HTTP API [{}]", client::kDefaultApiAddress),
               [this](const std::string& word) {
                 http_ = word.starts_with("http://") || word.starts_with("https://")
                             ? word
                             : ToHostPort(word).ToString();
               });
  command.Flag("--http-token-file", "FILE", "The token that its API demands",
               [this](const std::string& word) { token_ = ReadToken(word); });
}

client::ConnectOptions DaemonFlags::options() const {
  if (keys_.secret_key.empty() != keys_.daemon_public_key.empty()) {
    throw std::invalid_argument("--curve-key and --curve-server go together");
  }
  return {keys_.secret_key.empty() ? std::nullopt : std::optional(keys_), timeout_};
}

client::Api DaemonFlags::api() const {
  return client::Api(http_.value_or(client::kDefaultApiAddress), token_, timeout_);
}

std::optional<client::Api> DaemonFlags::FindApi() const {
  // With another ingest socket, the default API may well be that of another daemon.
  if (!http_ && endpoint_ != client::kDefaultIngestEndpoint) return std::nullopt;
  try {
    // The socket is then a bridge's, and the stream may go to another worker.
    if (api().Daemon().has_kafka() && !http_) return std::nullopt;
  } catch (const client::Error&) {
    if (http_) throw;
    return std::nullopt;
  }
  return api();
}

}  // namespace takens::cli
