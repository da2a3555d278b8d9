#include "store/state_file.h"

#include <fmt/core.h>

#include "store/error.h"

namespace takens {
namespace {

constexpr uint64_t kApplicationId = 0x54414B4E;  // "TAKN"

// FULL syncs the log at each commit, so that a power cut loses no more than a kill.
// Some builds of SQLite would write zeros over each freed page.
constexpr const char* kWritingPragmas = R"(
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = OFF;
    PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = 16777216;)";

constexpr const char* kSchema = R"(
    PRAGMA application_id = {};
    PRAGMA user_version = {};
    CREATE TABLE streams (name TEXT NOT NULL UNIQUE, position INTEGER, series BLOB, models BLOB);
    CREATE TABLE journal (position INTEGER PRIMARY KEY, inputs BLOB);
    CREATE TABLE facts (name TEXT PRIMARY KEY, record BLOB) WITHOUT ROWID;)";

}  // namespace

StateFile::StateFile(const std::filesystem::path& path) : database_(path) {
  // Read a file that has lost its end, as far as it goes. IsSound still reports it.
  database_.Execute("PRAGMA writable_schema = ON");
  const uint64_t application = database_.QueryInteger("PRAGMA application_id");
  version_ = database_.QueryInteger("PRAGMA user_version");
  has_tables_ = database_.QueryInteger("SELECT count(*) FROM sqlite_schema") > 0;
  database_.Execute("PRAGMA writable_schema = OFF");

  if (!has_tables_ && application == 0 && version_ == 0) return;
  if (application != kApplicationId || version_ == 0) throw StoreError("it is not a Takens database");
  CheckFormatVersion(version_);
}

bool StateFile::IsSound(size_t mapped_bytes) try {
  // A third of the cost of reading page by page. SQLite maps no more than its build allows, usually 2 GiB.
  database_.Execute(fmt::format("PRAGMA mmap_size = {}", mapped_bytes).c_str());
  Statement check = database_.Prepare("PRAGMA quick_check(1)");
  return check.Step() && check.Bytes(0) == "ok";
} catch (const DamagedDatabase&) {
  return false;
}

void StateFile::ReadCheckpoints(const std::function<bool(const CheckpointRow&)>& visit) {
  if (!has_tables_) return;
  Statement rows = database_.Prepare("SELECT name, position, series, models FROM streams");
  while (rows.Step() && visit({{rows.Bytes(0), rows.Integer(1)}, rows.Bytes(2), rows.Bytes(3)})) {
  }
}

void StateFile::ReadJournal(const std::function<bool(uint64_t, std::string_view)>& visit) {
  if (!has_tables_) return;
  Statement rows = database_.Prepare("SELECT position, inputs FROM journal ORDER BY position");
  while (rows.Step() && visit(rows.Integer(0), rows.Bytes(1))) {
  }
}

void StateFile::ReadCheckpoint(RecordKey key, const std::function<void(const CheckpointRow&)>& visit) {
  // IsSound does not compare the index with the table, so a name that it lacks may still have its row.
  for (const char* sql : {"SELECT series, models FROM streams WHERE name = ? AND position = ?",
                          "SELECT series, models FROM streams NOT INDEXED WHERE name = ? AND position = ?"}) {
    Statement row = database_.Prepare(sql);
    if (row.With(key.name, key.position).Step()) return visit({key, row.Bytes(0), row.Bytes(1)});
  }
}

std::string StateFile::ReadSealedFact(std::string_view name) {
  if (!has_tables_ && !writing_) return {};
  Statement row = database_.Prepare("SELECT record FROM facts WHERE name = ?");
  return std::string(row.With(name).Step() ? row.Bytes(0) : "");
}

void StateFile::EndReading() { database_.Execute("PRAGMA mmap_size = 0"); }

void StateFile::OpenLog() { database_.QueryInteger("PRAGMA schema_version"); }

void StateFile::Write(const std::function<void()>& work) {
  if (!writing_) database_.Execute(kWritingPragmas);
  writing_ = true;
  database_.Transact([&] {
    if (!has_tables_) database_.Execute(fmt::format(kSchema, kApplicationId, kStateFormatVersion).c_str());
    work();
  });
  has_tables_ = true;
}

void StateFile::Fill(const std::function<void()>& work) {
  database_.Execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = FULL");
  writing_ = true;
  Write(work);
}

void StateFile::PutJournalPage(uint64_t position, std::string_view page) {
  database_.Prepare("REPLACE INTO journal VALUES (?, ?)").With(position, Blob{page}).Step();
}

void StateFile::PutCheckpoint(const CheckpointRow& row) {
  database_.Prepare("REPLACE INTO streams VALUES (?, ?, ?, ?)")
      .With(row.key.name, row.key.position, Blob{row.series}, Blob{row.models})
      .Step();
}

void StateFile::PutEmptyCheckpoint(std::string_view stream) {
  database_.Prepare("INSERT OR IGNORE INTO streams (name) VALUES (?)").With(stream).Step();
}

void StateFile::DeleteCheckpoint(std::string_view stream) {
  database_.Prepare("DELETE FROM streams WHERE name = ?").With(stream).Step();
}

uint64_t StateFile::TakeCensus() {
  const Census census{database_.QueryInteger("SELECT count(*) FROM streams")};
  PutFact(kCensusFact, census);
  return census.checkpoints;
}

// A fact that is as it was dirties no page.
void StateFile::PutSealedFact(std::string_view name, std::string_view record) {
  database_
      .Prepare(
          "INSERT INTO facts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2 WHERE record IS NOT ?2")
      .With(name, Blob{record})
      .Step();
}

void StateFile::DeleteFact(std::string_view name) {
  database_.Prepare("DELETE FROM facts WHERE name = ?").With(name).Step();
}

void StateFile::TrimJournal(uint64_t first, uint64_t last) {
  database_.Prepare("DELETE FROM journal WHERE position < ?").With(first).Step();
  database_.Prepare("DELETE FROM journal WHERE position > ?").With(last).Step();
}

}  // namespace takens
