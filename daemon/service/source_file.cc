#include "service/source_file.h"

#include <spdlog/spdlog.h>

#include <fstream>
#include <random>
#include <vector>

#include "store/error.h"
#include "text/printable.h"

namespace takens {
namespace {

namespace fs = std::filesystem;

struct ExportedRecord {
  std::string stream;
  std::string record;

  void Transfer(Archive& archive) { archive(1, stream)(2, record); }
};

std::string MachineId() {
  std::string id;
  std::ifstream("/etc/machine-id") >> id;
  return id;
}

}  // namespace

SourceFile::SourceFile(const fs::path& path) : path_(fs::absolute(path)) {}

SourceFile::SourceFile(const fs::path& path, SensorRegister& sensors) : SourceFile(path) {
  // Read first, since restoring may forget a record, which takes the lock.
  Records records;
  Read(records);
  sensors.SaveWith(std::bind_front(&SourceFile::Save, this));
  for (const auto& [stream, record] : records) sensors.Restore(stream, record);
}

bool SourceFile::Read(Records& records) {
  if (std::error_code unreadable; !fs::exists(path_, unreadable)) return true;
  return Use([&](Database& database) {
    for (Statement rows = database.Prepare("SELECT stream, record FROM sensors"); rows.Step();)
      records.emplace(rows.Bytes(0), rows.Bytes(1));
  });
}

std::optional<std::string> SourceFile::Export() {
  std::unique_lock lock(mutex_);
  Records records = unsaved_;  // They are newer than the file's.
  if (!Read(records)) return std::nullopt;
  lock.unlock();
  std::vector<ExportedRecord> exported;
  for (const auto& [stream, record] : records) {
    if (!record.empty()) exported.push_back({stream, record});
  }
  return Archive::Save(exported);
}

void SourceFile::Import(const fs::path& path, std::string_view exported) {
  std::vector<ExportedRecord> records;
  Archive::Load(exported, records);
  SourceFile file(path);
  const bool saved = file.Use([&](Database& database) {
    database.Execute("DELETE FROM sensors");
    Statement put = database.Prepare("REPLACE INTO sensors VALUES (?, ?)");
    for (const auto& [stream, record] : records) put.With(stream, Blob{record}).Step();
  });
  if (!saved) throw StoreError("the sensors' names in it cannot be written to " + path.native());
}

std::optional<uint64_t> SourceFile::SessionKey() {
  const std::scoped_lock lock(mutex_);
  if (session_key_) return session_key_;
  std::random_device random;
  uint64_t key = uint64_t{random()} << 31 ^ random();
  const std::string machine = MachineId();
  const bool saved = Use([&](Database& database) {
    if (Statement old = database.Prepare("SELECT key, machine, path FROM session"); old.Step()) {
      std::error_code absent;
      const bool copied = fs::exists(old.Bytes(2), absent) && !fs::equivalent(old.Bytes(2), path_, absent);
      if (old.Bytes(1) == machine && !copied) key = old.Integer(0);
      // With nothing to write, a full disk costs no session.
      if (old.Bytes(1) == machine && old.Bytes(2) == path_.native()) return;
    }
    database.Execute("DELETE FROM session");
    database.Prepare("INSERT INTO session VALUES (?, ?, ?)").With(key, machine, path_.native()).Step();
  });
  if (saved) session_key_ = key;
  return session_key_;
}

// A lone change is on disk before its sample is. Those of a flood share their commits.
void SourceFile::Save(std::string_view stream, std::string_view record) {
  constexpr std::chrono::milliseconds kLeastInterval{100};
  constexpr size_t kMostUnsaved = 4 * kRecentNames;  // While the disk fails.
  const std::scoped_lock lock(mutex_);
  if (unsaved_.size() < kMostUnsaved) unsaved_[std::string(stream)] = record;
  if (problem_.empty() && Clock::now() - written_at_ > kLeastInterval) WriteUnsaved();
}

void SourceFile::Flush() {
  constexpr std::chrono::seconds kRetryInterval{5};
  const std::scoped_lock lock(mutex_);
  if (!unsaved_.empty() && (problem_.empty() || Clock::now() - written_at_ > kRetryInterval)) WriteUnsaved();
}

void SourceFile::WriteUnsaved() {
  const bool saved = Use([this](Database& database) {
    Statement put = database.Prepare("REPLACE INTO sensors VALUES (?, ?)");
    Statement remove = database.Prepare("DELETE FROM sensors WHERE stream = ?");
    for (const auto& [stream, record] : unsaved_)
      (record.empty() ? remove.With(stream) : put.With(stream, Blob{record})).Step();
  });
  if (saved) unsaved_.clear();
  written_at_ = Clock::now();
}

bool SourceFile::Use(const std::function<void(Database&)>& work) {
  const auto attempt = [&] {
    if (!database_) Open();
    database_->Transact([&] { work(*database_); });
  };
  try {
    try {
      attempt();
    } catch (const DamagedDatabase& damage) {
      database_.reset();
      fs::rename(path_, path_.native() + ".damaged");
      fs::remove(path_.native() + "-wal");
      spdlog::warn("{} is set aside, so each topic's stream goes to the next name heard: {}",
                   Printable(path_.native()), damage.what());
      attempt();
    }
    problem_.clear();
  } catch (const std::runtime_error& error) {
    database_.reset();
    const std::string problem =
        fmt::format("sensors' names and MQTT sessions are not being saved in {}: {}; see --state-dir",
                    Printable(path_.native()), Printable(error.what()));
    if (std::exchange(problem_, problem) != problem) spdlog::warn("{}", problem);
  }
  return problem_.empty();
}

void SourceFile::Open() {
  if (fs::create_directories(path_.parent_path())) fs::permissions(path_.parent_path(), fs::perms::owner_all);
  // Writes are rare, so each can be synced.
  database_.emplace(path_).Execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
      "CREATE TABLE IF NOT EXISTS sensors (stream TEXT PRIMARY KEY, record BLOB) WITHOUT ROWID;"
      "CREATE TABLE IF NOT EXISTS session (key INTEGER, machine TEXT, path TEXT)");
}

std::string SourceFile::problem() const {
  const std::scoped_lock lock(mutex_);
  return problem_;
}

}  // namespace takens
