#include "service/logging.h"

#include <google/protobuf/stubs/logging.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/sinks/systemd_sink.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "text/printable.h"

namespace takens {
namespace {

// As systemd.exec(5) prescribes: the variable alone may have been inherited past a redirection.
bool StandardErrorIsJournal() {
  const char* journal = std::getenv("JOURNAL_STREAM");
  struct stat status;
  return journal != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
         fmt::format("{}:{}", status.st_dev, status.st_ino) == journal;
}

}  // namespace

void StartLogging() {
  spdlog::set_default_logger(StandardErrorIsJournal() ? spdlog::systemd_logger_mt("takensd")
                                                      : spdlog::stderr_logger_mt("takensd"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
  // Left alone, protobuf writes a line for every malformed message, as fast as they come.
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
        spdlog::debug("protobuf: {}", Printable(message));
      });
}

void SetLogLevel(LogLevel level) {
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn, spdlog::level::err};
  spdlog::set_level(kLevels[static_cast<int>(level)]);
}

}  // namespace takens
