#include "store/backup_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <memory>

#include "store/backup_row.h"
#include "store/durable.h"
#include "store/error.h"
#include "store/journal_page.h"
#include "store/state_file.h"
#include "text/printable.h"

namespace takens {
namespace {

namespace fs = std::filesystem;

// Returns whether its records are sound.
bool PutRow(const BackupRow& row, StateFile& file) {
  const RecordKey key{row.name, row.number};
  switch (row.kind) {
    case BackupRow::Kind::kBegin:
      if (row.number != kStateFormatVersion)
        throw std::runtime_error("the daemon saves another format: use the takens that came with it");
      break;
    case BackupRow::Kind::kCheckpoint:
      file.PutCheckpoint({key, row.first, row.second});
      return Unseal(row.first, key) && Unseal(row.second, key);
    case BackupRow::Kind::kJournalPage:
      file.PutJournalPage(row.number, row.first);
      return DecodeJournalPage(row.number, row.first, [](const Input& /*input*/) {});
    case BackupRow::Kind::kFact:
      file.PutSealedFact(row.name, row.first);
      return Unseal(row.first, key).has_value();
    case BackupRow::Kind::kEnd:
      break;
  }
  return true;
}

BackupSummary FillFromBackup(StateFile& file, const BackupSource& source) {
  BackupSummary summary;
  BackupRow row;
  std::string unread;
  source([&](std::string_view bytes) {
    std::string_view rest = unread.append(bytes);
    for (uint32_t length = 0; rest.size() >= sizeof length; rest.remove_prefix(sizeof length + length)) {
      std::memcpy(&length, rest.data(), sizeof length);
      if (rest.size() - sizeof length < length) break;
      Archive::Load(rest.substr(sizeof length, length), row);
      summary.damaged_records += PutRow(row, file) ? 0 : 1;
    }
    unread.erase(0, unread.size() - rest.size());
  });
  if (row.kind != BackupRow::Kind::kEnd)
    throw std::runtime_error("the daemon broke off before the end of the backup; its log may say why");
  summary.lacks_latest = row.number != 0;
  return summary;
}

// A daemon would go on writing to the file that was replaced, and a log would be applied to the wrong one.
void RefuseUnsafeTarget(const fs::path& path) {
  if (fs::exists(path) && !fs::is_regular_file(path)) throw StoreError("it is not a regular file");
  if (fs::exists(path.string() + "-wal"))
    throw StoreError("a daemon is using it, or was killed while it did; choose another name");
}

}  // namespace

BackupSummary WriteBackupFile(const fs::path& path, const BackupSource& source) try {
  RefuseUnsafeTarget(path);
  std::string partial = path.string() + ".partial-XXXXXX";
  const int descriptor = mkstemp(partial.data());
  if (descriptor < 0) throw StoreError(std::generic_category().message(errno));
  close(descriptor);
  const auto remove = [](const char* unfinished) { unlink(unfinished); };
  const std::unique_ptr<const char, decltype(remove)> cleanup(partial.c_str());

  BackupSummary summary;
  {
    StateFile file(partial);
    file.Fill([&] { summary = FillFromBackup(file, source); });
  }
  RenameDurably(partial, path);
  return summary;
} catch (const StoreError& error) {
  throw StoreError(fmt::format("cannot write {}: {}", Printable(path.string()), error.what()));
}

}  // namespace takens
