#include <gmock/gmock.h>

#include "store/error.h"
#include "unit/archive/later_release.h"
#include "unit/store/rig.h"

namespace takens {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr size_t kPageBytes = 4096;

class DamageTest : public testing::Test {
 protected:
  static constexpr std::array<const char*, 3> kStreams = {"a", "b", "c"};

  DamageTest() {
    Rig rig(directory);
    for (const char* stream : kStreams) SendValues(rig.engine, stream, NoisySine(600));
    sound = rig.ForecastOf("a");
  }

  void Change(const char* sql) {
    Database database(directory.database());
    database.Transact([&] { database.Execute(sql); });
  }

  void ExpectRefusal(const char* cause) {
    const std::string before = ReadBytes(directory.database());
    EXPECT_THAT([&] { Rig{directory}; },
                ThrowsMessage<StoreError>(AllOf(HasSubstr(cause), HasSubstr("state.db"))));
    EXPECT_EQ(ReadBytes(directory.database()), before);
  }

  ScratchDirectory directory;
  Forecast sound;
};

TEST_F(DamageTest, DamagedModelsCostOneStreamItsModelsAndItRetrains) {
  Change("UPDATE streams SET models = zeroblob(length(models)) WHERE name = 'b'");
  {
    Rig rig(directory, {});
    EXPECT_THAT(rig.warnings(), ElementsAre(AllOf(HasSubstr("\"b\""), HasSubstr("models are damaged"))));
    EXPECT_EQ(rig.store.status().damage.records, 1);
    EXPECT_EQ(rig.ForecastOf("a"), sound);
    ASSERT_TRUE(FinishesTraining(rig.engine, "b"));
    EXPECT_EQ(rig.ForecastOf("b").origin, sound.origin);
    EXPECT_LT(SineError(rig.ForecastOf("b")), kTrainedSineError);
  }
  EXPECT_THAT(Rig(directory).warnings(), IsEmpty());
}

TEST_F(DamageTest, ARecordUnderAnotherNameOrPositionIsNotBelieved) {
  Change("UPDATE streams SET name = 'x' WHERE name = 'b'; UPDATE streams SET position = 99 WHERE name = 'c'");
  {
    Rig rig(directory);
    EXPECT_EQ(rig.store.status().damage.records, 2);
    EXPECT_EQ(rig.store.status().damage.streams, 2);
    EXPECT_EQ(rig.engine.counters().streams, 1);
    EXPECT_EQ(rig.ForecastOf("a"), sound);
  }
  EXPECT_THAT(Rig(directory).warnings(), IsEmpty());
}

TEST_F(DamageTest, ANewerDatabaseIsRefusedUntouched) {
  Change("PRAGMA user_version = 3");
  ExpectRefusal("newer");
}

TEST_F(DamageTest, ALaterReleasesCheckpointIsRefusedUntouchedEvenInADamagedFile) {
  {
    StateFile file(directory.database());
    const std::string record = SealAsLaterRelease("", {"a", 1});
    file.Write([&] { file.PutCheckpoint({{"a", 1}, record, record}); });
  }
  ExpectRefusal("a newer Takens wrote it");
  WriteBytes(directory.database(), ReadBytes(directory.database()).replace(2 * kPageBytes, 8, 8, '\0'));
  ASSERT_FALSE(StateFile(directory.database()).IsSound());
  ExpectRefusal("a newer Takens wrote it");
  EXPECT_FALSE(std::filesystem::exists(directory.path() / "state.db.partial"));
}

TEST_F(DamageTest, ALaterReleasesJournalIsRefusedUntouched) {
  {
    StateFile file(directory.database());
    const std::string input = SealAsLaterRelease("", {.position = 9});
    file.Write(
        [&] { file.PutJournalPage(9, static_cast<char>(input.size()) + std::string(3, '\0') + input); });
  }
  ExpectRefusal("a newer Takens wrote it");
}

TEST_F(DamageTest, ANewerDatabaseThatWasKilledKeepsItsLogToo) {
  const ScratchDirectory killed;
  Database database(directory.database());
  database.Transact([&] { database.Execute("PRAGMA user_version = 3"); });
  CopyAsIfKilled(directory, killed);

  EXPECT_THROW(Rig{killed}, StoreError);
  for (const char* name : {"state.db", "state.db-wal"}) {
    EXPECT_EQ(ReadBytes(killed.path() / name), ReadBytes(directory.path() / name)) << name;
  }
}

TEST_F(DamageTest, AnotherProgramsDatabaseIsRefusedUntouched) {
  Change("PRAGMA application_id = 0");
  ExpectRefusal("not a Takens database");
}

TEST_F(DamageTest, AFileThatIsNoDatabaseIsRefusedUntouched) {
  WriteBytes(directory.database(), std::string(5000, 'x'));
  ExpectRefusal("damaged");
}

TEST_F(DamageTest, AFileThatHasLostItsEndIsKeptAndSalvaged) {
  std::string bytes = ReadBytes(directory.database());
  bytes.resize(bytes.size() - kPageBytes);
  WriteBytes(directory.database(), bytes);

  Rig rig(directory);
  EXPECT_THAT(rig.warnings(), Contains(HasSubstr("state.db.damaged-1")));
  EXPECT_EQ(ReadBytes(directory.path() / "state.db.damaged-1"), bytes);
  EXPECT_GE(rig.engine.counters().streams, 1);
}

// The first page is the file's header and schema, without which it is refused.
TEST_F(DamageTest, WhicheverPageIsRuinedItStartsAndNeverForecastsFromBadBytes) {
  const std::string original = ReadBytes(directory.database());
  for (size_t offset = kPageBytes; offset < original.size(); offset += kPageBytes) {
    for (const size_t from : {size_t{0}, kPageBytes - 64}) {
      SCOPED_TRACE(offset + from);
      std::string bytes = original;
      for (size_t i = 0; i < 64; ++i) bytes[offset + from + i] ^= 0x5A;
      const ScratchDirectory copy;
      WriteBytes(copy.database(), bytes);

      Rig rig(copy);
      const auto whole = std::ranges::count_if(kStreams, [&](const char* stream) {
        const auto report = rig.engine.Report(stream);
        return report && report->forecast == sound;
      });
      EXPECT_TRUE(whole == std::ssize(kStreams) || !rig.warnings().empty());
      if (std::filesystem::exists(copy.path() / "state.db.damaged-1")) {
        EXPECT_EQ(ReadBytes(copy.path() / "state.db.damaged-1"), bytes);
      } else {
        EXPECT_GE(whole, 2);
      }
    }
  }
}

}  // namespace
}  // namespace takens
