#include <fmt/format.h>

#include <map>
#include <memory>
#include <thread>

#include "commands/commands.h"
#include "config/glob_set.h"
#include "console/output.h"
#include "console/wording.h"
#include "daemon_flags.h"
#include "takens/client/sender.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"

namespace takens::cli {
namespace {

struct ForgetFlags {
  DaemonFlags daemon;
  std::string stream;
  std::vector<std::string> patterns;
};

using Origins = std::map<std::string, uint64_t>;  // By stream.

// The streams that the flags choose, as they are now.
Origins Chosen(const ForgetFlags& flags, const client::Api& api) {
  Origins chosen;
  if (flags.patterns.empty()) {
    if (const auto status = api.Stream(flags.stream)) chosen[flags.stream] = status->origin();
    return chosen;
  }
  const GlobSet patterns(flags.patterns);
  const v1::StreamList list = api.Streams();
  for (const v1::StreamStatus& status : list.streams()) {
    if (patterns.Matches(status.stream())) chosen[status.stream()] = status.origin();
  }
  return chosen;
}

// A live sensor starts its stream again at once, so an origin that has gone back shows success too.
bool AwaitForgotten(const ForgetFlags& flags, const client::Api& api, Origins waiting) {
  const auto deadline = std::chrono::steady_clock::now() + flags.daemon.options().timeout;
  while (std::chrono::steady_clock::now() < deadline) {
    const Origins now = Chosen(flags, api);
    std::erase_if(waiting, [&](const auto& before) {
      const auto found = now.find(before.first);
      return found == now.end() || found->second < before.second;
    });
    if (waiting.empty()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

void RunForget(const ForgetFlags& flags) {
  const bool by_name = flags.patterns.empty();
  if (by_name == flags.stream.empty()) throw std::invalid_argument("give either a stream's name or --match");
  if (by_name) client::CheckStreamName(flags.stream);
  client::Sender sender(flags.daemon.endpoint(), flags.daemon.options());
  const std::optional<client::Api> api = flags.daemon.FindApi();
  if (!api && !by_name)
    throw client::Error("--match needs the daemon's list of streams: give its API with --http");
  const Origins chosen = api ? Chosen(flags, *api) : Origins{{flags.stream, 0}};
  if (chosen.empty()) {
    throw client::Error(fmt::format("takensd has no stream {}; takens status lists them",
                                    by_name ? Quoted(flags.stream) : "that matches"));
  }
  for (const auto& [stream, origin] : chosen) sender.Remove(stream);
  sender.Close();

  const std::string what = by_name ? Quoted(flags.stream) : Counted(chosen.size(), "stream");
  const bool confirmed = api && AwaitForgotten(flags, *api, chosen);
  Note(confirmed ? fmt::format("Forgot {}.", what) : fmt::format("Told takensd to forget {}.", what));
}

}  // namespace

void AddForget(CLI::App& program) {
  Command command(program, "forget", "Delete a stream, as after replacing or removing a sensor", R"(
  takens forget tank
  takens forget --match 'test/*')");
  const auto flags = std::make_shared<ForgetFlags>();
  command.Argument("STREAM", "The stream's exact name", flags->stream, /*required=*/false);
  command.List("--match", "PATTERN", "Every stream that matches; * crosses /", flags->patterns);
  flags->daemon.AddIngest(command);
  command.OnRun([flags] { RunForget(*flags); });
}

}  // namespace takens::cli
