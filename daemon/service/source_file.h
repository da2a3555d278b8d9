#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "store/database.h"
#include "wire/sensor_register.h"

namespace takens {

// What the sources must remember through a restart: the sensors' records, and the key to their sessions at
// brokers. The file is made when there is first something to save. Safe between threads.
class SourceFile {
 public:
  // Restores the records, and saves their changes from now on. No failure is fatal: each is logged.
  SourceFile(const std::filesystem::path& path, SensorRegister& sensors);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;
  ~SourceFile() { Flush(); }

  // A random number that follows the file if it is moved, but not into a copy, whose daemon would take the
  // original's messages. Empty if it cannot be saved.
  std::optional<uint64_t> SessionKey();
  // The records for a backup, or nothing if they cannot be read. The session key stays behind.
  std::optional<std::string> Export();
  // Puts those in place of the records of a file that is not in use. Throws std::runtime_error.
  static void Import(const std::filesystem::path& path, std::string_view exported);
  // Call it a few times a second.
  void Flush();
  // Why changes are not being saved, or nothing.
  std::string problem() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Records = std::map<std::string, std::string, std::less<>>;  // By stream.

  explicit SourceFile(const std::filesystem::path& path);

  void Save(std::string_view stream, std::string_view record);
  // These need the lock. Read adds what `records` lacks. It and Use return whether they succeeded.
  bool Read(Records& records);
  void WriteUnsaved();
  bool Use(const std::function<void(Database&)>& work);
  void Open();

  const std::filesystem::path path_;
  mutable std::mutex mutex_;
  std::optional<Database> database_;
  Records unsaved_;
  Clock::time_point written_at_;
  std::optional<uint64_t> session_key_;
  std::string problem_;
};

}  // namespace takens
