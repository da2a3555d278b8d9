#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): CLI11's own name.
namespace CLI {
class App;
}

namespace takens {

// A setting that cannot be used. The message names the cause.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A setting's value as text, whether it came from a flag or from the file. Only lists have several words.
using Words = std::vector<std::string>;

enum class Arity : uint8_t {
  kSwitch,    // --hold
  kOne,       // --horizon 32
  kPath,      // One, which in the file is relative to the file's folder
  kList,      // --hidden 128,128
  kOneList,   // --horizon 1m,1d, as one word, which a later flag replaces
  kRepeated,  // --topic a --topic b, for values that may contain a comma
};

// One row of a table of settings: the key `max_streams` in the file is the flag `--max-streams`.
template <class Target>
struct Setting {
  std::string_view key;
  Arity arity;
  std::string_view placeholder;
  std::string_view help;
  void (*assign)(Target&, const Words&);  // Throws ConfigError.
  // For a file that is read once, however often the setting is applied: gives the words to assign.
  Words (*read)(const Words&) = nullptr;
};

template <class Target>
using SettingTable = std::span<const Setting<Target>>;

// A value that is kept to be applied later, on top of other settings.
template <class Target>
struct Assignment {
  const Setting<Target>* setting;
  Words words;
};

// Throws ConfigError now, so that applying it never does.
template <class Target>
Assignment<Target> CheckedAssignment(const Setting<Target>& setting, const Words& given) {
  const Words words = setting.read ? setting.read(given) : given;
  Target trial;
  setting.assign(trial, words);
  return {&setting, words};
}

template <class Target>
void ApplyAll(const std::vector<Assignment<Target>>& assignments, Target& target) {
  for (const auto& [setting, words] : assignments) setting->assign(target, words);
}

}  // namespace takens
