#include <fmt/format.h>

#include <memory>
#include <thread>

#include "commands/commands.h"
#include "console/output.h"
#include "daemon_flags.h"
#include "takens/client/sender.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"

namespace takens::cli {
namespace {

struct ForgetFlags {
  DaemonFlags daemon;
  std::string stream;
};

void RunForget(const ForgetFlags& flags) {
  client::CheckStreamName(flags.stream);
  client::Sender sender(flags.daemon.endpoint(), flags.daemon.options());
  const std::optional<client::Api> api = flags.daemon.FindApi();
  const std::optional<v1::StreamStatus> before = api ? api->Stream(flags.stream) : std::nullopt;
  if (api && !before)
    throw client::Error(
        fmt::format("takensd has no stream {}; takens status lists them", Quoted(flags.stream)));
  sender.Forget(flags.stream);
  sender.Close();

  // A live sensor starts the stream again at once, so the sign of success is an origin that has gone back.
  const auto deadline = std::chrono::steady_clock::now() + flags.daemon.options().timeout;
  while (api && std::chrono::steady_clock::now() < deadline) {
    const std::optional<v1::StreamStatus> now = api->Stream(flags.stream);
    if (!now || now->origin() == 0 || now->origin() < before->origin())
      return Note(fmt::format("Forgot {}.", Quoted(flags.stream)));
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  Note(fmt::format("Told takensd to forget {}.", Quoted(flags.stream)));
}

}  // namespace

void AddForget(CLI::App& program) {
  Command command(program, "forget", "Drop a stream's history and models, as after replacing a sensor", R"(
  takens forget tank)");
  const auto flags = std::make_shared<ForgetFlags>();
  command.Argument("STREAM", "The stream's name", flags->stream);
  flags->daemon.AddIngest(command);
  command.OnRun([flags] { RunForget(*flags); });
}

}  // namespace takens::cli
