#include "store/copy_rows.h"

#include <set>

#include "format1/upgrade.h"
#include "store/error.h"
#include "store/journal_page.h"
#include "store/state_file.h"

namespace takens {
namespace {

// Returns false if damage got in the way.
bool Survives(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const DamagedDatabase&) {
    return false;
  }
}

// A scan ends at the first damaged page, so several from different directions reach more rows than one.
std::set<uint64_t> ReachableRows(Database& database, std::initializer_list<const char*> scans) {
  std::set<uint64_t> rows;
  for (const char* sql : scans) {
    Survives([&] {
      for (Statement scan = database.Prepare(sql); scan.Step();) rows.insert(scan.Integer(0));
    });
  }
  return rows;
}

void CopyCheckpoint(Database& from, bool format1, uint64_t id, StateFile& to) {
  const auto copy = [&](const char* sql) {
    return Survives([&] {
      Statement row = from.Prepare(sql);
      if (!row.With(id).Step() || row.Bytes(0).empty()) return;
      const RecordKey key{row.Bytes(0), row.Integer(1)};
      if (format1) {
        const auto [series, models] = format1::UpgradeRow(row.Bytes(2), row.Bytes(3), key);
        return to.PutCheckpoint({key, series, models});
      }
      Unseal(row.Bytes(2), key);  // A newer release's file must be refused before it is set aside.
      to.PutCheckpoint({key, row.Bytes(2), row.Bytes(3)});
    });
  };
  // A column left empty fails its checksum, so the restore reports the loss under the stream's name.
  if (copy("SELECT name, position, series, models FROM streams WHERE rowid = ?")) return;
  if (copy("SELECT name, position, series, NULL FROM streams WHERE rowid = ?")) return;
  copy("SELECT name, position, NULL, NULL FROM streams WHERE rowid = ?");
}

void CopyJournalPage(Database& from, bool format1, uint64_t position, StateFile& to) {
  Survives([&] {
    Statement row = from.Prepare("SELECT inputs FROM journal WHERE position = ?");
    if (!row.With(position).Step()) return;
    if (format1) return to.PutJournalPage(position, format1::UpgradeJournalPage(row.Bytes(0), position));
    DecodeJournalPage(position, row.Bytes(0), [](const Input& /*input*/) {});  // Likewise.
    to.PutJournalPage(position, row.Bytes(0));
  });
}

}  // namespace

bool CopyReadableRows(const std::filesystem::path& source, bool source_is_format1,
                      const std::filesystem::path& copy, const std::function<bool()>& proceed) {
  Database from(source);
  from.Execute("PRAGMA writable_schema = ON");  // Otherwise a file that has lost its end cannot be read.
  const std::set<uint64_t> streams =
      ReachableRows(from, {"SELECT rowid FROM streams NOT INDEXED ORDER BY rowid",
                           "SELECT rowid FROM streams NOT INDEXED ORDER BY rowid DESC",
                           "SELECT rowid FROM streams ORDER BY name"});
  const std::set<uint64_t> pages =
      ReachableRows(from, {"SELECT position FROM journal ORDER BY position",
                           "SELECT position FROM journal ORDER BY position DESC"});
  bool going = true;
  StateFile to(copy);
  to.Fill([&] {
    for (auto id = streams.begin(); going && id != streams.end(); ++id, going = proceed()) {
      CopyCheckpoint(from, source_is_format1, *id, to);
    }
    for (auto position = pages.begin(); going && position != pages.end(); ++position, going = proceed()) {
      CopyJournalPage(from, source_is_format1, *position, to);
    }
  });
  return going;
}

}  // namespace takens
