#include "service/logging.h"

#include <google/protobuf/stubs/logging.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/sinks/systemd_sink.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "service/log_throttle.h"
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

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn, spdlog::level::err};
  return kLevels[static_cast<int>(level)];
}

}  // namespace

void StartLogging(const std::string& program) {
  spdlog::set_default_logger(StandardErrorIsJournal() ? spdlog::systemd_logger_mt(program)
                                                      : spdlog::stderr_logger_mt(program));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
  // Left alone, protobuf writes a line for every malformed message, as fast as they come.
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
        spdlog::debug("protobuf: {}", Printable(message));
      });
}

void SetLogLevel(LogLevel level) { spdlog::set_level(ToSpdlog(level)); }

std::function<void(LogLevel, const std::string&)> MakeThrottledLog() {
  return [throttle = std::make_shared<LogThrottle>()](LogLevel level, const std::string& line) {
    if (const auto more = level == LogLevel::kWarning ? throttle->Admit() : "")
      spdlog::log(ToSpdlog(level), "{}{}", line, *more);
  };
}

}  // namespace takens
