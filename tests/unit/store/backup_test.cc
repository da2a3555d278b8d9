#include <gmock/gmock.h>

#include "store/backup_file.h"
#include "store/error.h"
#include "unit/store/rig.h"

namespace takens {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class BackupTest : public testing::Test {
 protected:
  static std::string ReadAll(BackupReader& reader) {
    std::string all;
    for (std::string part; !(part = reader.Next()).empty();) all += part;
    return all;
  }

  static BackupSummary Write(const std::filesystem::path& path, std::string_view bytes) {
    return WriteBackupFile(path, [&](const auto& take) {
      for (size_t at = 0; at < bytes.size(); at += 777) take(bytes.substr(at, 777));
    });
  }

  ScratchDirectory directory;
  ScratchDirectory copy;
  Rig rig{directory};
};

TEST_F(BackupTest, HoldsAllUpToItsBeginningAndNothingLater) {
  for (const char* stream : {"a", "b"}) SendValues(rig.engine, stream, NoisySine(400));
  const Forecast before = rig.ForecastOf("b");
  const std::unique_ptr<BackupReader> reader = rig.store.BeginBackup();
  SendValues(rig.engine, "b", NoisySine(400));
  rig.engine.Drop("a");
  rig.store.BeginBackup();  // Has those written.

  const BackupSummary summary = Write(copy.database(), ReadAll(*reader));
  EXPECT_EQ(summary.damaged_records, 0);
  EXPECT_FALSE(summary.lacks_latest);
  Rig restored(copy);
  EXPECT_EQ(restored.ForecastOf("b"), before);
  EXPECT_EQ(restored.StatusOf("a").origin, 400);
}

TEST_F(BackupTest, OneThatIsCutShortLeavesTheEarlierOneAndNothingElse) {
  Write(copy.database(), ReadAll(*rig.store.BeginBackup()));
  const std::string earlier = ReadBytes(copy.database());
  SendValues(rig.engine, "a", NoisySine(400));
  const std::string whole = ReadAll(*rig.store.BeginBackup());
  for (const size_t size : {size_t{0}, whole.size() / 2, whole.size() - 1}) {
    EXPECT_THAT([&] { Write(copy.database(), whole.substr(0, size)); },
                ThrowsMessage<std::runtime_error>(HasSubstr("broke off")));
  }
  EXPECT_EQ(ReadBytes(copy.database()), earlier);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(copy.path()), {}), 1);
}

TEST_F(BackupTest, DamageIsReportedAndALiveDatabaseIsNeverReplaced) {
  SendValues(rig.engine, "a", NoisySine(400));
  std::string bytes = ReadAll(*rig.store.BeginBackup());
  EXPECT_THAT([&] { Write(directory.database(), bytes); },
              ThrowsMessage<StoreError>(HasSubstr("is using it")));
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_EQ(Write(copy.database(), bytes).damaged_records, 1);
}

}  // namespace
}  // namespace takens
