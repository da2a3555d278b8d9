#include "await_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "views/messages.h"

namespace takens::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLongestPause{200};

std::string LikelyRefusal(const v1::DaemonStatus& daemon) {
  if (CountOf(daemon.counters(), "over_limit_inputs") > 0)
    return "it is at its --max-streams or --max-memory limit";
  for (const v1::SourceStatus& source : daemon.sources()) {
    if (source.endpoint() == daemon.ingest_endpoint() && !source.last_error().empty()) {
      return "see its --topic and --exclude settings, and its latest complaint: " + source.last_error();
    }
  }
  return "see its --topic and --exclude settings";
}

// It may have stopped since it took the samples, and then it has saved them.
auto ThroughRestart(const auto& question) {
  constexpr std::chrono::minutes kRestartTime{1};  // As long as a Sender waits.
  for (const Clock::time_point deadline = Clock::now() + kRestartTime;;
       std::this_thread::sleep_for(kLongestPause)) {
    try {
      return question();
    } catch (const client::Error&) {
      if (Clock::now() >= deadline) throw;
    }
  }
}

}  // namespace

v1::StreamStatus AwaitStream(const client::Api& api, const std::string& stream,
                             std::chrono::milliseconds patience,
                             const std::function<bool(const v1::StreamStatus&)>& applied) {
  Clock::time_point deadline = Clock::now() + patience;
  for (std::chrono::milliseconds pause(1);; pause = std::min(2 * pause, kLongestPause)) {
    // The daemon is asked first, so that work that ends between the two questions is not missed.
    const std::optional<v1::DaemonStatus> daemon =
        Clock::now() < deadline ? std::nullopt : std::optional(ThroughRestart([&] { return api.Daemon(); }));
    std::optional<v1::StreamStatus> status = ThroughRestart([&] { return api.Stream(stream); });
    if (status && applied(*status)) return std::move(*status);
    if (daemon && CountOf(daemon->counters(), "queued_inputs") == 0) {
      throw client::Error(
          fmt::format("takensd did not take the samples of {}: {}", Quoted(stream), LikelyRefusal(*daemon)));
    }
    if (daemon) deadline = Clock::now() + patience;
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace takens::cli
