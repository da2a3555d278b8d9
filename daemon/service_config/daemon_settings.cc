#include "service_config/daemon_settings.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "config/words.h"
#include "service_config/source_settings.h"
#include "text/ascii.h"
#include "text/duration.h"

namespace takens {
namespace {

// An endpoint, or "off".
template <class T>
std::optional<T> UnlessOff(const std::string& word, T (*convert)(const std::string&)) {
  return word == "off" || word == "none" ? std::nullopt : std::optional<T>(convert(word));
}

std::filesystem::path ToPath(const Words& words) { return ToNonEmpty(words, "a path")[0]; }
int ToThreads(const std::string& word) { return ToCount(word, 1, 256); }
int ToQueue(const std::string& word) { return ToCount(word, 1, 100'000'000); }

double ToCores(const std::string& word) {
  const double cores = ToNumber(word);
  if (cores < 0.01 || cores > 256) RefuseWord(word, "a number of cores from 0.01 to 256");
  return cores;
}

// K, M, G and T alone are powers of 1024, as they are to systemd and Docker.
size_t ToMemoryBytes(const std::string& word) {
  constexpr double kLeastBytes = 1e6;  // Less is a number that has lost its unit.
  constexpr double kMostBytes = 1e18;
  const size_t digits = std::min(word.find_first_not_of("0123456789."), word.size());
  std::string unit(Trim(std::string_view(word).substr(digits)));
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::toupper(c); });
  double bytes = unit.empty() || unit == "B" ? 1 : 0;
  for (int power = 1; const std::string prefix : {"K", "M", "G", "T"}) {
    if (unit == prefix || unit == prefix + "I" || unit == prefix + "IB") bytes = std::pow(1024, power);
    if (unit == prefix + "B") bytes = std::pow(1000, power);
    ++power;
  }
  bytes *= ParseNumber(word.substr(0, digits)).value_or(0);
  if (bytes < kLeastBytes || bytes > kMostBytes) RefuseWord(word, "a size such as 512M or 4G");
  return static_cast<size_t>(bytes);
}

std::chrono::milliseconds ToSaveInterval(const std::string& word) {
  return std::chrono::milliseconds(ToDurationWithin(word, 10 * kMillisecondNs, kDayNs) / kMillisecondNs);
}

std::string ToPattern(const std::string& word) {
  return ToNonEmpty({word}, "a stream's name or a pattern")[0];
}

MetricLead ToLead(const std::string& word) {
  if (word == "horizon") return {word};
  if (ParseNumber(word)) return {word, {.steps = ToCount(word, 1, kMaxHorizonSteps)}};
  return {word, {.duration_ns = ToDurationNs(word)}};
}

std::vector<MetricLead> ToLeads(const Words& words) {
  constexpr size_t kMaxLeads = 32;
  if (words == Words{"auto"}) return MetricsSettings().leads;
  if (words.size() > kMaxLeads) throw ConfigError(fmt::format("expected at most {} leads", kMaxLeads));
  for (const std::string& word : words) {
    if (std::ranges::count(words, word) > 1) RefuseWord(word, "each lead once");
  }
  return ToList(words, ToLead);
}

constexpr Setting<DaemonSettings> kDaemonSettings[] = {
    {"subscribe", Arity::kRepeated, "ENDPOINT", "A sensor's PUB socket, or mqtt://HOST/FILTER; repeatable",
     [](auto& s, auto& w) { s.subscribe = ToList(w, ToSourceEndpoint); }},
    {"ingest", Arity::kOne, "ENDPOINT", "Bind a PULL socket for samples, or off [tcp://127.0.0.1:7570]",
     [](auto& s, auto& w) { s.startup.ingest = UnlessOff(w[0], ToBindEndpoint); }},
    {"publish", Arity::kOne, "ENDPOINT", "Bind a PUB socket for forecasts, or off [tcp://127.0.0.1:7571]",
     [](auto& s, auto& w) { s.startup.publish = UnlessOff(w[0], ToBindEndpoint); }},
    {"http", Arity::kOne, "HOST:PORT", "Serve the read-only API, or off [127.0.0.1:7572]",
     [](auto& s, auto& w) { s.startup.http = UnlessOff(w[0], ToHostPort); }},
    {"mqtt_publish", Arity::kOne, "URL", "Publish JSON under mqtt://HOST/PREFIX too [off]",
     [](auto& s, auto& w) { s.mqtt_publish = UnlessOff(w[0], ToMqttPrefix); }},
    {"mqtt_retain", Arity::kSwitch, "", "The broker keeps each stream's latest forecast",
     [](auto& s, auto& w) { s.mqtt_retain = ToBool(w[0]); }},
    {"metrics_streams", Arity::kRepeated, "GLOB",
     "Streams with gauges in /metrics; repeatable [those with an alarm]",
     [](auto& s, auto& w) { s.metrics.streams = GlobSet(ToList(w, ToPattern)); }},
    {"metrics_leads", Arity::kList, "LEAD,...",
     "Their forecasts' leads: steps, durations, horizon or none [1,horizon]",
     [](auto& s, auto& w) { s.metrics.leads = ToLeads(w); }},

    {"state_dir", Arity::kPath, "DIR", "Where streams are saved; created if missing [~/.local/state/takens]",
     [](auto& s, auto& w) { s.startup.state_dir = ToPath(w); }},
    {"no_state", Arity::kSwitch, "", "Save nothing, and start empty",
     [](auto& s, auto& w) { s.startup.no_state = ToBool(w[0]); }},
    {"save_interval", Arity::kOne, "DURATION", "The longest that a sample waits to be saved [500ms]",
     [](auto& s, auto& w) { s.startup.save_interval = ToSaveInterval(w[0]); }},

    {"threads", Arity::kOne, "N", "Threads that serve streams [one for each core, at most 8]",
     [](auto& s, auto& w) { s.startup.threads = ToOptional(w[0], ToThreads); }},
    {"training_cores", Arity::kOne, "X", "Cores that training may use, such as 0.5 [all but one]",
     [](auto& s, auto& w) { s.startup.training_cores = ToOptional(w[0], ToCores); }},
    {"lockstep", Arity::kSwitch, "", "Input waits for training, so that output equals `takens backtest`",
     [](auto& s, auto& w) { s.startup.lockstep = ToBool(w[0]); }},
    {"max_streams", Arity::kOne, "N", "Refuse new streams while this many are awake [50000]",
     [](auto& s, auto& w) { s.startup.max_streams = ToCount(w[0], 1, 10'000'000); }},
    {"max_memory", Arity::kOne, "SIZE",
     "Such as 512M or 4G; refuse new streams near it [85% of what there is]",
     [](auto& s, auto& w) { s.startup.max_memory_bytes = ToOptional(w[0], ToMemoryBytes); }},
    {"forget_after", Arity::kOne, "DURATION", "Delete a stream silent for so long, unless held [off]",
     [](auto& s, auto& w) { s.startup.forget_after_ns = UnlessOff(w[0], ToDurationNs); }},
    {"max_message_mib", Arity::kOne, "N", "Refuse messages over this many MiB [64]",
     [](auto& s, auto& w) { s.startup.max_message_mib = ToCount(w[0], 1, 1024); }},
    {"publish_queue", Arity::kOne, "N", "Messages kept for a slow subscriber [as many as fill 64 MiB]",
     [](auto& s, auto& w) { s.startup.publish_queue = ToOptional(w[0], ToQueue); }},

    {"curve_key", Arity::kPath, "FILE", "The daemon's secret CURVE key, from `takens keygen`",
     [](auto& s, auto& w) { s.startup.curve_key = ToPath(w); }},
    {"curve_clients", Arity::kPath, "FILE",
     "Encrypt both sockets, and admit only the public keys in this file",
     [](auto& s, auto& w) { s.startup.curve_clients = ToPath(w); }},
    {"http_token_file", Arity::kPath, "FILE", "The API demands the bearer token in this file",
     [](auto& s, auto& w) { s.http_token_file = ToPath(w); }},
    {"http_host", Arity::kRepeated, "NAME", "A host name by which the API may be reached; repeatable",
     [](auto& s, auto& w) { s.http_hosts = ToNonEmpty(w, "a host name"); }},
    {"open", Arity::kSwitch, "", "Allow binding beyond loopback with no key or token: open to all",
     [](auto& s, auto& w) { s.open = ToBool(w[0]); }},

    {"log_level", Arity::kOne, "LEVEL", "debug, info, warning or error [info]",
     [](auto& s, auto& w) { s.log_level = ToChoice<LogLevel>(w[0], {"debug", "info", "warning", "error"}); }},
};

void RefuseExposure(std::string_view flag, std::string_view address, std::string_view protection) {
  throw ConfigError(
      fmt::format("{} {} can be reached from other machines: protect it with {}, or allow anyone with --open",
                  flag, address, protection));
}

}  // namespace

SettingTable<DaemonSettings> DaemonSettingTable() { return kDaemonSettings; }

std::vector<std::string_view> Differences(const StartupSettings& a, const StartupSettings& b) {
  std::vector<std::string_view> flags;
  const auto compare = [&](std::string_view flag, auto member) {
    if (a.*member != b.*member) flags.push_back(flag);
  };
  compare("--ingest", &StartupSettings::ingest);
  compare("--publish", &StartupSettings::publish);
  compare("--http", &StartupSettings::http);
  compare("--curve-key", &StartupSettings::curve_key);
  compare("--curve-clients", &StartupSettings::curve_clients);
  compare("--state-dir", &StartupSettings::state_dir);
  compare("--no-state", &StartupSettings::no_state);
  compare("--save-interval", &StartupSettings::save_interval);
  compare("the Kafka settings", &StartupSettings::kafka);
  compare("--threads", &StartupSettings::threads);
  compare("--training-cores", &StartupSettings::training_cores);
  compare("--lockstep", &StartupSettings::lockstep);
  compare("--max-streams", &StartupSettings::max_streams);
  compare("--max-memory", &StartupSettings::max_memory_bytes);
  compare("--forget-after", &StartupSettings::forget_after_ns);
  compare("--max-message-mib", &StartupSettings::max_message_mib);
  compare("--publish-queue", &StartupSettings::publish_queue);
  return flags;
}

void Validate(const DaemonSettings& settings) {
  const StartupSettings& startup = settings.startup;
  if (!startup.curve_clients.empty() && startup.curve_key.empty()) {
    throw ConfigError("--curve-clients needs --curve-key: make one with `takens keygen`");
  }
  if (settings.open) return;
  for (const auto& [flag, endpoint] :
       {std::pair("--ingest", startup.ingest), {"--publish", startup.publish}}) {
    if (endpoint && !IsLocalEndpoint(*endpoint) && startup.curve_clients.empty()) {
      RefuseExposure(flag, *endpoint, "--curve-key and --curve-clients");
    }
  }
  if (startup.http && !IsLoopback(startup.http->host) && settings.http_token_file.empty()) {
    RefuseExposure("--http", startup.http->ToString(), "--http-token-file");
  }
}

std::filesystem::path DefaultStateDirectory() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr && value[0] == '/' ? value : "");
  };
  if (const std::string list = variable("STATE_DIRECTORY"); !list.empty())
    return list.substr(0, list.find(':'));
  if (const std::string base = variable("XDG_STATE_HOME"); !base.empty()) return base + "/takens";
  std::string home = variable("HOME");
  if (const passwd* user = home.empty() ? getpwuid(getuid()) : nullptr) home = user->pw_dir;
  if (home.empty())
    throw ConfigError("there is no home folder to save state in: give --state-dir or --no-state");
  return home + "/.local/state/takens";
}

}  // namespace takens
