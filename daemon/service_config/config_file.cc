#include "service_config/config_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "config/forecast_settings.h"
#include "config/read_file.h"
#include "config/words.h"
#include "text/printable.h"

namespace takens {
namespace {

template <class Target>
const Setting<Target>* FindSetting(SettingTable<Target> table, std::string_view key) {
  const auto found = std::ranges::find(table, key, &Setting<Target>::key);
  return found == table.end() ? nullptr : &*found;
}

// Levenshtein's.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c != b[j - 1])}));
    }
  }
  return row.back();
}

std::string HintForUnknown(std::string_view key) {
  std::vector<std::string_view> known = {"source", "stream", "match"};
  for (const auto& row : DaemonSettingTable()) known.push_back(row.key);
  for (const auto& row : KafkaSettingTable()) known.push_back(row.key);
  for (const auto& row : SourceSettingTable()) known.push_back(row.key);
  for (const auto& row : ForecastSettings()) known.push_back(row.key);
  const auto distance = [key](std::string_view other) { return EditDistance(key.substr(0, 64), other); };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  if (nearest == key)
    return key == "match" ? "; it belongs under [[stream]]" : "; it belongs above the first section";
  return distance(nearest) <= 2 ? fmt::format("; did you mean \"{}\"?", nearest) : "";
}

std::string ToWord(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* truth = node.as_boolean()) return fmt::to_string(truth->get());
  throw ConfigError("expected one number, string, true or false");
}

// Where several words are allowed, an array gives its elements and a table gives KEY=VALUE for each pair.
Words ToWords(const toml::node& node, Arity arity) {
  Words words;
  if (node.is_array() && (arity == Arity::kList || arity == Arity::kRepeated)) {
    for (const toml::node& element : *node.as_array()) words.push_back(ToWord(element));
  } else if (node.is_array() && arity == Arity::kOneList) {
    words.push_back(fmt::to_string(fmt::join(ToWords(node, Arity::kList), ",")));
  } else if (node.is_table() && arity == Arity::kRepeated) {
    for (const auto& [key, value] : *node.as_table())
      words.push_back(fmt::format("{}={}", key.str(), ToWord(value)));
  } else if (arity == Arity::kList) {
    std::istringstream list(ToWord(node));
    for (std::string word; std::getline(list, word, ',');) words.push_back(word);
  } else {
    words.push_back(ToWord(node));
  }
  return words;
}

class FileParser {
 public:
  explicit FileParser(std::filesystem::path path) : path_(std::move(path)) {}

  ConfigFile Parse() {
    toml::table root;
    try {
      root = toml::parse(ReadSettingsFile(path_, "the configuration file"));
    } catch (const toml::parse_error& error) {
      throw ConfigError(fmt::format("{}: {}", Place(error.source()), Printable(error.description())));
    }
    ForEachKey(root, "", [this](std::string_view key, const toml::node& node) {
      if (key == "source" || key == "stream") return IsListOfSections(key, node);
      return Take(DaemonSettingTable(), key, node, file_.top.daemon) ||
             Take(KafkaSettingTable(), key, node, file_.top.kafka) ||
             Take(SourceSettingTable(), key, node, file_.top.source) ||
             Take(ForecastSettings(), key, node, file_.top.stream);
    });
    if (const toml::array* sources = root["source"].as_array()) {
      for (const toml::node& section : *sources) ParseSource(*section.as_table());
    }
    if (const toml::array* streams = root["stream"].as_array()) {
      for (const toml::node& section : *streams) ParseStream(*section.as_table());
    }
    return std::move(file_);
  }

 private:
  std::string Place(const toml::source_region& region) const {
    return fmt::format("{}:{}", Printable(path_.native()), region.begin.line);
  }

  // `take` returns whether it knows the key.
  void ForEachKey(const toml::table& table, std::string_view where, auto take) const {
    for (const auto& [key, node] : table) {
      try {
        if (take(key.str(), node)) continue;
      } catch (const ConfigError& error) {
        throw ConfigError(fmt::format("{}: {}: {}", Place(key.source()), key.str(), error.what()));
      }
      throw ConfigError(fmt::format("{}: unknown key {}{}{}", Place(key.source()), Quoted(key.str()), where,
                                    HintForUnknown(key.str())));
    }
  }

  static bool IsListOfSections(std::string_view key, const toml::node& node) {
    if (!node.is_array_of_tables())
      throw ConfigError(fmt::format("start each such section with [[{}]]", key));
    return true;
  }

  template <class Target>
  bool Take(SettingTable<Target> table, std::string_view key, const toml::node& node,
            std::vector<Assignment<Target>>& assignments) const {
    const Setting<Target>* setting = FindSetting(table, key);
    if (setting == nullptr) return false;
    Words words = ToWords(node, setting->arity);
    if (setting->arity == Arity::kPath && !words[0].empty() && !(setting->read && MeansUnset(words[0])))
      words[0] = path_.parent_path() / words[0];
    assignments.push_back(CheckedAssignment(*setting, words));
    return true;
  }

  void ParseSource(const toml::table& table) {
    SourceSection& section = file_.sources.emplace_back(SourceSection{Place(table.source())});
    ForEachKey(table, " in [[source]]", [&](std::string_view key, const toml::node& node) {
      if (key == "subscribe") section.endpoint = ToSourceEndpoint(ToWord(node));
      return key == "subscribe" || Take(SourceSettingTable(), key, node, section.assignments);
    });
    if (section.endpoint.empty())
      throw ConfigError(section.place + ": [[source]] needs subscribe = \"ENDPOINT\"");
  }

  void ParseStream(const toml::table& table) {
    StreamSection& section = file_.streams.emplace_back(StreamSection{Place(table.source())});
    ForEachKey(table, " in [[stream]]", [&](std::string_view key, const toml::node& node) {
      if (key == "match") section.match = GlobSet(ToNonEmpty(ToWords(node, Arity::kRepeated), "a pattern"));
      return key == "match" || Take(ForecastSettings(), key, node, section.assignments);
    });
    if (section.match.empty()) throw ConfigError(section.place + ": [[stream]] needs match = \"GLOB\"");
  }

  std::filesystem::path path_;
  ConfigFile file_;
};

}  // namespace

ConfigFile ReadConfigFile(const std::filesystem::path& path) { return FileParser(path).Parse(); }

}  // namespace takens
