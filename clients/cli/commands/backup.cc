#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "commands/commands.h"
#include "console/output.h"
#include "console/wording.h"
#include "daemon_flags.h"
#include "store/backup_file.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"

namespace takens::cli {
namespace {

struct BackupFlags {
  DaemonFlags daemon;
  std::string file;
};

void RunBackup(const BackupFlags& flags) {
  if (flags.file.empty() || flags.file == "-") throw std::invalid_argument("a backup needs a file's name");
  const client::Api api = flags.daemon.api();
  const BackupSummary summary =
      WriteBackupFile(flags.file, [&](const auto& take) { api.Download("/api/v1/backup", take); });
  Note(fmt::format("Wrote {}, of {:.1f} MB. To restore it, make it the state.db of an empty state directory.",
                   Printable(flags.file), static_cast<double>(std::filesystem::file_size(flags.file)) / 1e6));
  if (summary.damaged_records > 0) {
    throw client::Error(fmt::format("the daemon's disk gave {}, which the backup has as they are",
                                    Counted(summary.damaged_records, "damaged record")));
  }
  if (summary.lacks_latest)
    throw client::Error(
        "the daemon cannot save at present, so the backup lacks what it has read since it could");
}

}  // namespace

void AddBackup(CLI::App& program) {
  Command command(program, "backup", "Copy a running daemon's saved state to a file", R"(
  takens backup takens.db)");
  const auto flags = std::make_shared<BackupFlags>();
  command.Argument("FILE", "The copy. An existing one is replaced once the new one is whole", flags->file);
  flags->daemon.AddApi(command);
  command.OnRun([flags] { RunBackup(*flags); });
}

}  // namespace takens::cli
