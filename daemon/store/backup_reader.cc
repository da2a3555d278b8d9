#include "store/backup_reader.h"

#include <cstring>
#include <utility>

#include "archive/envelope.h"
#include "store/backup_row.h"
#include "store/state_file.h"

namespace takens {
namespace {

constexpr size_t kPartBytes = size_t{1} << 20;

// One statement reads one state of the file. The first column is a BackupRow::Kind.
constexpr const char* kAllRows = R"(
    SELECT 1, name, position, series, models FROM streams UNION ALL
    SELECT 2, NULL, position, inputs, NULL FROM journal UNION ALL
    SELECT 3, name, 0, record, NULL FROM facts)";

void AppendRow(std::string& part, const BackupRow& row) {
  uint32_t length = 0;
  const size_t start = part.append(sizeof length, '\0').size();
  part = Archive::Save(row, std::move(part));
  length = part.size() - start;
  std::memcpy(&part[start - sizeof length], &length, sizeof length);
}

}  // namespace

BackupReader::BackupReader(const std::filesystem::path& path, bool behind)
    : behind_(behind), database_(path), rows_(database_.Prepare(kAllRows)), more_(rows_.Step()) {
  AppendRow(opening_, {.kind = BackupRow::Kind::kBegin, .number = kStateFormatVersion});
}

void BackupReader::AddSensors(std::optional<std::string> sensors) {
  behind_ |= !sensors;
  if (!sensors) return;
  AppendRow(opening_, {.kind = BackupRow::Kind::kFact,
                       .name = std::string(kSensorsFact),
                       .first = Seal(*std::move(sensors), {kSensorsFact})});
}

std::string BackupReader::Next() {
  std::string part = std::exchange(opening_, {});
  for (; more_ && part.size() < kPartBytes; more_ = rows_.Step()) {
    AppendRow(part, {static_cast<BackupRow::Kind>(rows_.Integer(0)), std::string(rows_.Bytes(1)),
                     rows_.Integer(2), std::string(rows_.Bytes(3)), std::string(rows_.Bytes(4))});
  }
  if (!more_ && !std::exchange(ended_, true))
    AppendRow(part, {.kind = BackupRow::Kind::kEnd, .number = behind_ ? 1U : 0U});
  return part;
}

}  // namespace takens
