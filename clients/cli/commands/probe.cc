#include <fmt/format.h>
#include <poll.h>

#include <memory>

#include "commands/commands.h"
#include "console/interrupt.h"
#include "console/output.h"
#include "flag_values.h"
#include "mqtt/subscription.h"
#include "service_config/config.h"
#include "service_config/config_file.h"
#include "service_config/shared_password.h"
#include "views/probe_report.h"
#include "zeromq/curve_keys.h"
#include "zeromq/subscription.h"

namespace takens::cli {
namespace {

struct ProbeFlags {
  std::string source;
  std::string config_file;
  Layer layer;
  uint64_t count = UINT64_MAX;
  std::optional<double> seconds;
  int64_t wait_ns = 3 * kSecondNs;
};

// The source as the daemon would have it: from the file if it is there, with the flags on top.
SourceSettings ProbedSource(const ProbeFlags& flags, const ConfigFile& file, const DaemonSettings& daemon) {
  std::vector<SourceSection> sources;
  sources.reserve(daemon.subscribe.size());
  for (const std::string& endpoint : daemon.subscribe) sources.push_back({.endpoint = endpoint});
  sources.insert(sources.end(), file.sources.begin(), file.sources.end());
  if (!flags.source.empty()) {
    const std::string endpoint = ToSourceEndpoint(flags.source);
    std::erase_if(sources, [&](const SourceSection& source) { return source.endpoint != endpoint; });
    sources.resize(1, {.endpoint = endpoint});
  }
  if (sources.size() != 1) {
    std::string choices;
    for (const SourceSection& source : sources) choices += (choices.empty() ? "" : " or ") + source.endpoint;
    throw ConfigError("name the source, such as " +
                      (choices.empty() ? "tcp://HOST:5556 or 'mqtt://HOST/#'" : choices));
  }
  // The file's password is for the file's broker.
  SourceSettings shared;
  ApplyAll(file.top.source, shared);
  SourceSection probed = sources[0];
  probed.assignments.insert(probed.assignments.end(), flags.layer.source.begin(), flags.layer.source.end());
  if (!BrokersOfSharedLogin({}, {probed}).empty()) {
    std::vector<MqttUrl> brokers = BrokersOfSharedLogin(daemon, file.sources);
    brokers.push_back(ToMqttFilter(probed.endpoint));
    CheckSharedPassword(shared.mqtt, brokers);
  }
  return MakeSubscription(sources[0].endpoint,
                          {&file.top.source, &sources[0].assignments, &flags.layer.source});
}

void ListenTo(Inlet& inlet, const ProbeFlags& flags, ProbeReport& report) {
  const Inlet::Clock::time_point start = Inlet::Clock::now();
  for (auto now = start; !report.done() && !Interrupted(); now = Inlet::Clock::now()) {
    if (flags.seconds && now - start >= std::chrono::duration<double>(*flags.seconds)) break;
    if (!report.has_connected() && now - start >= std::chrono::nanoseconds(flags.wait_ns)) break;
    inlet.Tend(now, report);
    pollfd readable{inlet.descriptor(), POLLIN};
    if (!inlet.Read(report).more && !report.done()) poll(&readable, 1, /*timeout=*/100);
  }
}

void RunProbe(const ProbeFlags& flags) {
  const ConfigFile file = flags.config_file.empty() ? ConfigFile() : ReadConfigFile(flags.config_file);
  DaemonSettings daemon;
  ApplyAll(file.top.daemon, daemon);
  const SourceSettings source = ProbedSource(flags, file, daemon);
  const size_t max_message_bytes = static_cast<size_t>(daemon.startup.max_message_mib) << 20;

  StreamSettings common;
  ApplyAll(file.top.stream, common);
  ProbeReport report(source, StreamRules(common, file.streams), flags.count);
  CatchInterrupts();
  if (source.is_mqtt()) {
    OwnTopics own_topics;
    if (daemon.mqtt_publish) own_topics.Add(daemon.mqtt_publish->topic);
    MqttSubscription subscription(source.broker(), own_topics, max_message_bytes);
    ListenTo(subscription, flags, report);
  } else {
    const bool keyed = !source.server_key.empty() && !daemon.startup.curve_key.empty();
    ZeromqContext context({max_message_bytes, keyed ? ReadCurveKey(daemon.startup.curve_key) : ""});
    Subscription subscription(context, source.publisher());
    ListenTo(subscription, flags, report);
  }

  if (!report.has_connected() && report.messages() == 0) {
    throw std::runtime_error(
        fmt::format("cannot connect to {}: {}", source.endpoint,
                    report.failure().empty() ? "nothing answers there" : report.failure()));
  }
  if (report.samples() == 0) throw std::runtime_error(report.Summary());
  Note(report.Summary() + '.');
}

}  // namespace

void AddProbe(CLI::App& program) {
  Command command(program, "probe", "Show how a live source's messages decode, to get a mapping right", R"(
  takens probe 'mqtt://broker/home/#'
  takens probe mqtt://broker/home/kitchen --map '/temperature={topic}/temperature' --count 3
  takens probe tcp://sensor:5556 --format text
  takens probe --config /etc/takens/takensd.toml --seconds 10)");
  const auto flags = std::make_shared<ProbeFlags>();
  command.Argument("SOURCE", "A PUB socket's endpoint, or mqtt://HOST/FILTER", flags->source,
                   /*required=*/false);
  command.Flag("--config", "FILE", "Take the source's settings from takensd's file", flags->config_file);
  command.Flag("--count", "N", "Stop after this many messages",
               [flags](const std::string& word) { flags->count = ToCount(word); });
  command.Flag("--seconds", "N", "Stop after this long",
               [flags](const std::string& word) { flags->seconds = ToPositive(word); });
  command.Flag("--wait", "DURATION", "How long the source may take to answer [3s]",
               [flags](const std::string& word) { flags->wait_ns = ToDurationNs(word); });
  AddSourceFlags(command.app(), flags->layer);
  command.OnRun([flags] {
    try {
      RunProbe(*flags);
    } catch (const ConfigError& error) {
      throw std::invalid_argument(error.what());
    }
  });
}

}  // namespace takens::cli
