#include "store/salvage.h"

#include <fmt/core.h>

#include <set>

#include "store/error.h"
#include "text/printable.h"

namespace takens {
namespace {

namespace fs = std::filesystem;

fs::path WithSuffix(fs::path path, const std::string& suffix) { return path += suffix; }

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

void CopyCheckpoints(Database& from, StateFile& to) {
  for (const uint64_t id : ReachableRows(from, {"SELECT rowid FROM streams NOT INDEXED ORDER BY rowid",
                                                "SELECT rowid FROM streams NOT INDEXED ORDER BY rowid DESC",
                                                "SELECT rowid FROM streams ORDER BY name"})) {
    const auto copy = [&](const char* sql) {
      return Survives([&] {
        Statement row = from.Prepare(sql);
        if (row.With(id).Step() && !row.Bytes(0).empty()) {
          to.PutCheckpoint({row.Bytes(0), row.Integer(1), row.Bytes(2), row.Bytes(3)});
        }
      });
    };
    // A column left empty fails its checksum, so the restore reports the loss under the stream's name.
    if (copy("SELECT name, position, series, models FROM streams WHERE rowid = ?")) continue;
    if (copy("SELECT name, position, series, NULL FROM streams WHERE rowid = ?")) continue;
    copy("SELECT name, position, NULL, NULL FROM streams WHERE rowid = ?");
  }
}

void CopyJournal(Database& from, StateFile& to) {
  for (const uint64_t id : ReachableRows(from, {"SELECT position FROM journal ORDER BY position",
                                                "SELECT position FROM journal ORDER BY position DESC"})) {
    Survives([&] {
      Statement row = from.Prepare("SELECT inputs FROM journal WHERE position = ?");
      if (row.With(id).Step()) to.PutJournalPage(id, row.Bytes(0));
    });
  }
}

void CopyReadableRows(const fs::path& damaged, const fs::path& copy) {
  Database from(damaged);
  from.Execute("PRAGMA writable_schema = ON");  // Otherwise a file that has lost its end cannot be read.
  StateFile to(copy);
  to.Write([&] {
    CopyCheckpoints(from, to);
    CopyJournal(from, to);
  });
}

void MoveDatabase(const fs::path& from, const fs::path& to) {
  if (fs::exists(WithSuffix(from, "-wal"))) fs::rename(WithSuffix(from, "-wal"), WithSuffix(to, "-wal"));
  fs::rename(from, to);
}

StateFile OpenFile(const fs::path& path, const std::function<void(const std::string&)>& warn) {
  const fs::path copy = WithSuffix(path, ".salvaged");
  // A salvage may have been cut short, before the old file was set aside or after.
  if (fs::exists(copy) && !fs::exists(path)) MoveDatabase(copy, path);
  fs::remove(WithSuffix(copy, "-wal"));
  fs::remove(copy);

  if (StateFile file(path); Survives([&] { file.CheckStructure(); })) return file;

  CopyReadableRows(path, copy);
  fs::path kept;
  for (int n = 1; kept.empty() || fs::exists(kept); ++n)
    kept = WithSuffix(path, fmt::format(".damaged-{}", n));
  MoveDatabase(path, kept);
  MoveDatabase(copy, path);
  warn(fmt::format("the saved state is damaged: going on with what could be read, and keeping the file as {}",
                   Printable(kept.string())));
  return StateFile(path);
}

}  // namespace

StateFile OpenOrSalvage(const fs::path& directory, const std::function<void(const std::string&)>& warn) {
  const fs::path path = directory / "state.db";
  try {
    return OpenFile(path, warn);
  } catch (const std::runtime_error& error) {
    const bool damaged = dynamic_cast<const DamagedDatabase*>(&error) != nullptr;
    throw StoreError(
        Printable(fmt::format("cannot use the saved state {}: {}{}. It is untouched; to start afresh, move "
                              "its directory away or give another "
                              "--state-dir",
                              path.string(), damaged ? "it is damaged: " : "", error.what())));
  }
}

}  // namespace takens
