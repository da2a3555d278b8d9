#include "zeromq/curve_keys.h"

#include <fmt/format.h>
#include <zmq.h>

#include <sstream>

#include "config/read_file.h"
#include "config/setting.h"
#include "text/ascii.h"
#include "text/printable.h"

namespace takens {

bool IsCurveKey(const std::string& word) {
  uint8_t key[32];
  return word.size() == 40 && IsOneAsciiWord(word) && zmq_z85_decode(key, word.c_str()) != nullptr;
}

std::string ReadCurveKey(const std::filesystem::path& path) {
  std::string key(Trim(ReadSettingsFile(path, "the CURVE key")));
  if (!IsCurveKey(key)) {
    throw ConfigError(Printable(path.native()) +
                      " is not a key of 40 Z85 characters: make one with `takens keygen`");
  }
  return key;
}

std::set<std::string> ReadClientKeys(const std::filesystem::path& path) {
  std::istringstream lines(ReadSettingsFile(path, "the list of CURVE clients"));
  std::set<std::string> keys;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    std::string word;
    std::istringstream(line) >> word;
    if (IsCurveKey(word)) {
      keys.insert(word);
    } else if (!word.empty() && word.front() != '#') {
      throw ConfigError(
          fmt::format("{}:{}: expected a public key of 40 Z85 characters", Printable(path.native()), number));
    }
  }
  return keys;
}

}  // namespace takens
