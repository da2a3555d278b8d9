#include "service_config/source_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "config/forecast_settings.h"
#include "config/words.h"
#include "text/ascii.h"
#include "text/printable.h"
#include "wire/reading.h"
#include "zeromq/curve_keys.h"

namespace takens {
namespace {

GlobSet ToGlobs(const Words& words) { return GlobSet(ToNonEmpty(words, "a stream's name or a pattern")); }

std::string ToPointer(const std::string& word) {
  if (!word.empty() && word.front() != '/') RefuseWord(word, "a JSON Pointer, such as /data/level");
  return word;
}

std::string ToNamePattern(const std::string& word) {
  for (std::string_view rest = word; ConsumeWhile(rest, [](char c) { return c != '{'; }), !rest.empty();) {
    if (!Consume(rest, "{topic}") && !Consume(rest, "{name}")) {
      RefuseWord(word, "a name whose only placeholders are {topic} and {name}");
    }
  }
  return word;
}

JsonField ToField(const std::string& word) {
  const size_t equals = word.rfind('=');
  if (equals == std::string::npos) RefuseWord(word, "POINTER=NAME, such as /data/level={topic}/level");
  return {ToPointer(word.substr(0, equals)), ToNamePattern(word.substr(equals + 1))};
}

void SetTimePointer(PayloadOptions& payload, const std::string& word) {
  payload.time_required = !MeansUnset(word);
  payload.time_pointers = word == "auto" ? PayloadOptions().time_pointers : Words();
  if (payload.time_required) payload.time_pointers = {ToPointer(word)};
}

std::optional<std::string> ToNamePointer(const std::string& word) {
  if (word == "auto") return std::nullopt;
  return MeansUnset(word) ? "" : ToPointer(word);
}

int64_t ToTimeUnit(const std::string& word) {
  const std::optional<int64_t> unit_ns = ParseDurationUnit(word);
  if (!unit_ns) RefuseWord(word, "s, ms, us or ns");
  return *unit_ns;
}

double ToRate(const std::string& word) {
  const double rate_hz = ToNumber(word);
  if (rate_hz < 1e-6 || rate_hz > 1e9) RefuseWord(word, "a rate from 1e-6 to 1e9 samples a second");
  return rate_hz;
}

std::string ToServerKey(const std::string& word) {
  if (MeansUnset(word)) return {};
  if (!IsCurveKey(word)) RefuseWord(word, "a public key of 40 Z85 characters");
  return word;
}

// As a pattern, a topic filter would silently match nothing.
void RefuseFilterAsGlob(const GlobSet& globs) {
  for (const std::string& glob : globs.globs()) {
    const std::string levels = '/' + glob + '/';
    if (levels.ends_with("/#/") || levels.find("/+/") != std::string::npos) {
      throw ConfigError(
          fmt::format("--topic and --exclude take patterns with *, not {}: a topic filter goes in "
                      "the URL, as in mqtt://HOST/home/+/temperature",
                      Quoted(glob)));
    }
  }
}

constexpr Setting<SourceSettings> kSourceSettings[] = {
    {"topic", Arity::kRepeated, "GLOB", "Take only the streams that match; repeatable [all]",
     [](auto& s, auto& w) { s.topics = ToGlobs(w); }},
    {"exclude", Arity::kRepeated, "GLOB", "Leave out the streams that match; repeatable",
     [](auto& s, auto& w) { s.excluded = ToGlobs(w); }},
    {"format", Arity::kOne, "NAME", "The payloads: protobuf, text, json, f32 or f64 [protobuf; MQTT: json]",
     [](auto& s, auto& w) {
       s.payload.format = ToChoice<Format>(w[0], {"protobuf", "text", "json", "f32", "f64"});
     }},
    {"stream_name", Arity::kOne, "NAME", "Names the stream; may use {topic} and {name} [the topic]",
     [](auto& s, auto& w) { s.payload.stream = ToNamePattern(w[0]); }},
    {"map", Arity::kRepeated, "POINTER=NAME", "json: feed this stream from this JSON Pointer; repeatable",
     [](auto& s, auto& w) { s.payload.fields = ToList(w, ToField); }},
    {"time_pointer", Arity::kOne, "POINTER", "json: where the time is, or none [/time, /ts or /timestamp]",
     [](auto& s, auto& w) { SetTimePointer(s.payload, w[0]); }},
    {"name_pointer", Arity::kOne, "POINTER",
     "json: where the sensor's name is, or none [a key that shows it]",
     [](auto& s, auto& w) { s.payload.name_pointer = ToNamePointer(w[0]); }},
    {"time_unit", Arity::kOne, "UNIT", "Of times that are numbers: s, ms, us or ns [by their size and pace]",
     [](auto& s, auto& w) { s.payload.time_unit_ns = ToOptional(w[0], ToTimeUnit); }},
    {"timezone", Arity::kOne, "ZONE", kTimezoneHelp,
     [](auto& s, auto& w) { s.payload.timezone = ToZone(w[0]).name(); }},
    {"channels", Arity::kOne, "N", "f32, f64: interleaved channels, which become NAME/0, NAME/1, ... [1]",
     [](auto& s, auto& w) { s.payload.channels = ToCount(w[0], 1, kMaxChannels); }},
    {"sample_rate", Arity::kOne, "HZ", "Give samples without times evenly spaced ones",
     [](auto& s, auto& w) { s.payload.sample_rate_hz = ToOptional(w[0], ToRate); }},
    {"stamp", Arity::kSwitch, "", "Give samples without times the time of their arrival [MQTT: on]",
     [](auto& s, auto& w) { s.payload.stamp = ToBool(w[0]); }},
    {"server_key", Arity::kOne, "KEY", "The public key of a publisher that uses CURVE",
     [](auto& s, auto& w) { s.server_key = ToServerKey(w[0]); }},
    {"source_timeout", Arity::kOne, "DURATION",
     "Reconnect to a publisher that has not answered for so long [10s]",
     [](auto& s, auto& w) { s.timeout_ns = ToDurationWithin(w[0], 100 * kMillisecondNs, kHourNs); }},

    {"mqtt_clean_session", Arity::kSwitch, "", "Have the broker keep nothing while we are away",
     [](auto& s, auto& w) { s.mqtt_clean_session = ToBool(w[0]); }},
    {"mqtt_user", Arity::kOne, "NAME", "Log in to MQTT brokers as this user",
     [](auto& s, auto& w) { s.mqtt.user = w[0]; }},
    {"mqtt_password_file", Arity::kPath, "FILE", "With the password in this file",
     [](auto& s, auto& w) { s.mqtt.password_file = w[0]; }},
    {"mqtt_cleartext", Arity::kSwitch, "", "Allow the password to leave this machine without TLS",
     [](auto& s, auto& w) { s.mqtt.cleartext = ToBool(w[0]); }},
    {"mqtt_ca_file", Arity::kPath, "FILE", "mqtts: trust these certificates [the system's]",
     [](auto& s, auto& w) { s.mqtt.ca_file = w[0]; }},
    {"mqtt_cert_file", Arity::kPath, "FILE", "mqtts: our certificate, if the broker demands one",
     [](auto& s, auto& w) { s.mqtt.cert_file = w[0]; }},
    {"mqtt_key_file", Arity::kPath, "FILE", "mqtts: that certificate's key",
     [](auto& s, auto& w) { s.mqtt.key_file = w[0]; }},
};

}  // namespace

bool SourceSettings::Takes(std::string_view stream, std::string_view topic) const {
  topic = payload.format == Format::kProtobuf ? std::string_view() : WithoutTerminator(topic);
  const auto fits = [&](const GlobSet& globs) {
    return globs.Matches(stream) || (!topic.empty() && topic != stream && globs.Matches(topic));
  };
  return (topics.empty() || fits(topics)) && (excluded.empty() || !fits(excluded));
}

std::vector<std::string> SourceSettings::SocketPrefixes() const {
  // A publisher filters on a message's first bytes, which helps only if a wanted stream's name is there.
  const bool name_comes_first = payload.format != Format::kProtobuf && payload.stream.empty() &&
                                payload.fields.empty() && payload.channels == 1 &&
                                !topics.Matches(payload.fallback_stream);
  return topics.empty() || !name_comes_first ? Words{""} : topics.Prefixes();
}

SettingTable<SourceSettings> SourceSettingTable() { return kSourceSettings; }

std::string ToSourceEndpoint(const std::string& word) {
  if (IsMqttUrl(word)) return ToMqttFilter(word).ToString();
  if (!word.starts_with("tcp://") && !word.starts_with("ipc://"))
    RefuseWord(word, "tcp://HOST:PORT or ipc://PATH, or mqtt://HOST/FILTER");
  return ToConnectEndpoint(word);
}

SourceSettings MakeSubscription(const std::string& endpoint,
                                std::initializer_list<const SourceLayer*> layers) {
  SourceSettings source{.endpoint = endpoint};
  // Streams with no name are named for their source, so that two such sensors are never mixed.
  source.payload.fallback_stream = endpoint.substr(endpoint.find("://") + 3);
  if (source.is_mqtt()) {
    source.payload.format = Format::kJson;
    source.payload.stamp = true;
  }
  for (const SourceLayer* layer : layers) ApplyAll(*layer, source);
  if (source.is_mqtt()) {
    if (source.payload.sample_rate_hz) source.payload.stamp = false;
    source.mqtt = ReadMqttLogin(source.mqtt, ToMqttFilter(endpoint));
    RefuseFilterAsGlob(source.topics);
    RefuseFilterAsGlob(source.excluded);
  }
  Validate(source);
  return source;
}

void Validate(const SourceSettings& source) {
  const PayloadOptions& payload = source.payload;
  const auto demand = [&](bool holds, std::string_view flag, std::string_view formats) {
    if (holds) return;
    throw ConfigError(fmt::format("{} needs --format {}, not {}", flag, formats, FormatName(payload.format)));
  };
  const bool is_json = payload.format == Format::kJson;
  const bool is_array = payload.format == Format::kF32 || payload.format == Format::kF64;
  demand(payload.fields.empty() || is_json, "--map", "json");
  demand(!payload.time_required || is_json, "--time-pointer", "json");
  demand(payload.name_pointer.value_or("").empty() || is_json, "--name-pointer", "json");
  demand(payload.channels == 1 || is_array, "--channels", "f32 or f64");
  demand(payload.stream.empty() || payload.format != Format::kProtobuf, "--stream-name",
         "text, json, f32 or f64");
  if (payload.stamp && payload.sample_rate_hz) throw ConfigError("give --stamp or --sample-rate, not both");

  Words names;
  for (const JsonField& field : payload.fields)
    names.push_back(field.stream.empty() ? "{topic}" : field.stream);
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    throw ConfigError(fmt::format("--map feeds the stream {} from two places", Quoted(*twice)));
  }
}

}  // namespace takens
