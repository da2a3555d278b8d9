#include <fmt/format.h>

#include <memory>

#include "commands/commands.h"
#include "console/output.h"
#include "daemon_flags.h"
#include "takens/client/sender.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "views/messages.h"
#include "views/status_report.h"
#include "wire/json.h"

namespace takens::cli {
namespace {

struct StatusFlags {
  DaemonFlags daemon;
  std::string stream;
  bool json = false;
};

void RunStatus(const StatusFlags& flags) {
  if (flags.stream.empty()) {
    const v1::StreamList list = flags.daemon.api().Streams();
    return Print(flags.json ? ToJson(list) + '\n' : DescribeStreams(list));
  }
  client::CheckStreamName(flags.stream);
  const std::optional<v1::StreamStatus> status = flags.daemon.api().Stream(flags.stream);
  if (!status)
    throw client::Error(
        fmt::format("takensd has no stream {}; takens status lists them", Quoted(flags.stream)));
  Print(flags.json ? ToJson(*status) + '\n' : DescribeStream(*status));
}

}  // namespace

void AddStatus(CLI::App& program) {
  Command command(program, "status", "Show what each stream is doing, how well, and why not", R"(
  takens status
  takens status tank
  takens status tank --json | jq .accuracy)");
  const auto flags = std::make_shared<StatusFlags>();
  command.Argument("STREAM", "This stream in full, with its latest forecast", flags->stream,
                   /*required=*/false);
  command.Switch("--json", "Print JSON, as the HTTP API gives it", flags->json);
  flags->daemon.AddApi(command);
  command.OnRun([flags] { RunStatus(*flags); });
}

}  // namespace takens::cli
