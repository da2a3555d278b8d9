#include "service_config/secrets.h"

#include "config/read_file.h"
#include "text/ascii.h"
#include "text/printable.h"
#include "zeromq/curve_keys.h"

namespace takens {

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
