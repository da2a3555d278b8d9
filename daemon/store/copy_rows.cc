#include "store/copy_rows.h"

#include <map>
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

// The index alone holds these, so they may outlast their rows.
std::map<uint64_t, std::string> IndexedNames(Database& database) {
  std::map<uint64_t, std::string> names;
  for (const char* sql : {"SELECT rowid, name FROM streams ORDER BY name",
                          "SELECT rowid, name FROM streams ORDER BY name DESC"}) {
    Survives([&] {
      for (Statement scan = database.Prepare(sql); scan.Step();) names[scan.Integer(0)] = scan.Bytes(1);
    });
  }
  return names;
}

// Returns whether the copy has a row for it.
bool CopyCheckpoint(Database& from, bool format1, uint64_t id, StateFile& to) {
  bool found = false;
  const auto copy = [&](const char* sql) {
    return Survives([&] {
      Statement row = from.Prepare(sql);
      if (!row.With(id).Step() || row.Bytes(0).empty()) return;
      found = true;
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
  if (copy("SELECT name, position, series, models FROM streams WHERE rowid = ?")) return found;
  if (copy("SELECT name, position, series, NULL FROM streams WHERE rowid = ?")) return found;
  return copy("SELECT name, position, NULL, NULL FROM streams WHERE rowid = ?") && found;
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

void CopyFacts(Database& from, StateFile& to) {
  Survives([&] {
    for (Statement row = from.Prepare("SELECT name, record FROM facts"); row.Step();)
      to.PutSealedFact(row.Bytes(0), row.Bytes(1));
  });
}

}  // namespace

std::optional<uint64_t> CopyReadableRows(const std::filesystem::path& source, bool source_is_format1,
                                         const std::filesystem::path& copy,
                                         const std::function<bool()>& proceed) {
  Database from(source);
  from.Execute("PRAGMA writable_schema = ON");  // Otherwise a file that has lost its end cannot be read.
  const std::map<uint64_t, std::string> names = IndexedNames(from);
  std::set<uint64_t> streams =
      ReachableRows(from, {"SELECT rowid FROM streams NOT INDEXED ORDER BY rowid",
                           "SELECT rowid FROM streams NOT INDEXED ORDER BY rowid DESC"});
  for (const auto& [id, name] : names) streams.insert(id);
  const std::set<uint64_t> pages =
      ReachableRows(from, {"SELECT position FROM journal ORDER BY position",
                           "SELECT position FROM journal ORDER BY position DESC"});
  bool going = true;
  uint64_t nameless = 0;
  StateFile to(copy);
  to.Fill([&] {
    for (auto id = streams.begin(); going && id != streams.end(); ++id, going = proceed()) {
      if (CopyCheckpoint(from, source_is_format1, *id, to)) continue;
      if (const auto name = names.find(*id); name != names.end()) to.PutEmptyCheckpoint(name->second);
    }
    for (auto position = pages.begin(); going && position != pages.end(); ++position, going = proceed()) {
      CopyJournalPage(from, source_is_format1, *position, to);
    }
    if (!source_is_format1) CopyFacts(from, to);
    const uint64_t expected =
        std::max<uint64_t>(to.ReadFact<Census>(kCensusFact).value_or(Census()).checkpoints, streams.size());
    nameless = expected - to.TakeCensus();
  });
  return going ? std::optional(nameless) : std::nullopt;
}

}  // namespace takens
