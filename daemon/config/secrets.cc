#include "config/secrets.h"

#include <fmt/format.h>
#include <zmq.h>

#include <algorithm>
#include <sstream>

#include "config/read_file.h"
#include "text/ascii.h"
#include "text/printable.h"

namespace takens {
namespace {

bool IsOneAsciiWord(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

// A key starts each line, and anything may follow it. "#" starts a comment, unless it starts a key.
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

}  // namespace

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

std::string ReadToken(const std::filesystem::path& path) {
  std::string token(Trim(ReadSettingsFile(path, "the HTTP token")));
  if (!IsOneAsciiWord(token)) {
    throw ConfigError(Printable(path.native()) + " must hold one token of printable ASCII, with no spaces");
  }
  return token;
}

Secrets ReadSecrets(const DaemonSettings& settings) {
  Secrets secrets;
  const StartupSettings& startup = settings.startup;
  if (!startup.curve_key.empty()) secrets.curve_secret_key = ReadCurveKey(startup.curve_key);
  if (!startup.curve_clients.empty()) secrets.curve_clients = ReadClientKeys(startup.curve_clients);
  if (!settings.http_token_file.empty()) secrets.http_token = ReadToken(settings.http_token_file);
  return secrets;
}

}  // namespace takens
