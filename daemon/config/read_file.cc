#include "config/read_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "config/setting.h"
#include "text/printable.h"

namespace takens {

std::string ReadSettingsFile(const std::filesystem::path& path, std::string_view what) {
  constexpr size_t kLargestMib = 16;
  const auto refuse = [&](std::string_view cause) {
    throw ConfigError(fmt::format("cannot read {} {}: {}", what, Printable(path.native()), cause));
  };

  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  // systemd sets MAINPID only for the commands that it runs beside the daemon.
  if (!file && std::getenv("MAINPID") != nullptr && path.native().starts_with("/run/credentials/"))
    throw HiddenCredential(Printable(path.native()) + " can be read only by the running daemon");
  if (!file) refuse(std::strerror(errno));
  std::string text;
  char block[4096];
  while (const size_t size = std::fread(block, 1, sizeof block, file.get())) {
    text.append(block, size);
    if (text.size() > kLargestMib << 20) refuse(fmt::format("it is over {} MiB", kLargestMib));
  }
  if (std::ferror(file.get())) refuse(std::strerror(errno));
  return text;
}

}  // namespace takens
