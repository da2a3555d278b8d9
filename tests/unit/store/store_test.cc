#include "store/store.h"

#include <gmock/gmock.h>
#include <sqlite3.h>
#include <sys/resource.h>

#include <csignal>

#include "store/error.h"
#include "unit/store/rig.h"

namespace takens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class StoreTest : public testing::Test {
 protected:
  // Waits until a kill would leave a state of which `holds` is true.
  bool SurvivesAKill(const std::function<bool(Rig&)>& holds) {
    return Eventually([&] {
      const ScratchDirectory copy;
      CopyAsIfKilled(directory, copy);
      Rig restarted(copy);
      return holds(restarted);
    });
  }

  uint64_t Count(const char* sql) { return Database(directory.database()).QueryInteger(sql); }

  ScratchDirectory directory;
  const std::vector<double> sine = NoisySine(400);
};

TEST_F(StoreTest, AStopKeepsEverythingAndLeavesOneFileWithNoJournal) {
  const std::string awkward = "a'); DROP TABLE streams; --\xff/\n";
  Forecast before;
  {
    Rig rig(directory, {});
    SendValues(rig.engine, awkward, sine);
    ASSERT_TRUE(FinishesTraining(rig.engine, awkward));
    before = rig.ForecastOf(awkward);
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory.path()), {}), 1);
  EXPECT_EQ(Count("SELECT count(*) FROM journal"), 0);

  Rig rig(directory);
  EXPECT_EQ(rig.ForecastOf(awkward), before);
  EXPECT_LT(SineError(before), kTrainedSineError);
  EXPECT_THAT(rig.warnings(), IsEmpty());
}

TEST_F(StoreTest, AKillKeepsTheModelsAndTheSamplesSinceThem) {
  Rig rig(directory, {});
  SendValues(rig.engine, "a", std::span(sine).first(399));
  ASSERT_TRUE(FinishesTraining(rig.engine, "a"));
  SendValues(rig.engine, "a", std::span(sine).last(1));
  ASSERT_TRUE(FinishesTraining(rig.engine, "a"));

  EXPECT_TRUE(SurvivesAKill([&](Rig& restarted) {
    return restarted.StatusOf("a").origin == 400 && restarted.ForecastOf("a") == rig.ForecastOf("a");
  }));
}

TEST_F(StoreTest, ResetsDropsAndSleepersSurviveAKill) {
  const EngineOptions options{.lockstep = true, .max_streams = 3};
  {
    Rig rig(directory, options);
    for (const char* stream : {"reset", "dropped"}) SendValues(rig.engine, stream, sine);
  }
  Rig rig(directory, options);
  SendValues(rig.engine, "asleep", std::span(sine).first(1));
  rig.store.BeginBackup();  // Has it written.
  SendValues(rig.engine, "new", sine);
  rig.engine.Drop("dropped");
  Send(rig.engine, "reset", {.values = std::span(sine).first(20), .reset = true});

  EXPECT_TRUE(SurvivesAKill([](Rig& restarted) {
    return restarted.engine.counters().streams == 3 && restarted.StatusOf("asleep").origin == 1 &&
           restarted.StatusOf("new").origin == 400 && restarted.StatusOf("reset").origin == 20 &&
           restarted.StatusOf("reset").sequence == 2;
  }));
}

TEST_F(StoreTest, InputThatWasNeverAppliedIsNotLost) {
  {
    Rig rig(directory, {.lockstep = true}, EndlessTrainingSettings);
    for (int i = 0; i < 10; ++i) rig.engine.Submit({.stream = "a", .samples = {sine}});
    rig.engine.Stop();
    rig.engine.Submit({.stream = "a", .samples = {sine}});
  }
  EXPECT_EQ(Rig(directory, {}).StatusOf("a").origin, 11 * sine.size());
}

TEST_F(StoreTest, InputAfterAHaltIsOnTheDiskOnceAnExitIsSafe) {
  const ScratchDirectory at_exit;
  Rig rig(directory, {.lockstep = true}, RidgeSettings, EngineClock::System(), {}, std::chrono::hours(1));
  SendValues(rig.engine, "old", sine);
  rig.engine.Halt();
  for (const char* stream : {"old", "new"}) rig.engine.Submit({.stream = stream, .samples = {sine}});
  EXPECT_EQ(rig.store.Close([&] { CopyAsIfKilled(directory, at_exit); }), "");
  Rig restored(at_exit);
  EXPECT_EQ(restored.StatusOf("old").origin, 2 * sine.size());
  EXPECT_EQ(restored.StatusOf("new").origin, sine.size());
}

TEST_F(StoreTest, AJournalTooLongToReplayExactlyLosesNoSampleAndNoSkill) {
  const std::vector<double> values = NoisySine(130'000);
  {
    Rig rig(directory, {});
    SendValues(rig.engine, "a", std::span(values).first(400));
    ASSERT_TRUE(FinishesTraining(rig.engine, "a"));
  }
  {
    StateFile file(directory.database());
    file.Write([&] {
      for (size_t first = 400; first < values.size(); first += 100) {
        InputBuffer page;
        for (size_t i = first; i < first + 100; ++i) {
          page.Add({.stream = "a", .samples = {{&values[i], 1}}, .position = i});
        }
        file.PutJournalPage(first, EncodeJournalPage(page).bytes);
      }
    });
  }
  Rig rig(directory, {});
  EXPECT_EQ(rig.StatusOf("a").origin, values.size());
  EXPECT_EQ(rig.StatusOf("a").sequence, 1 + values.size() - 400);
  EXPECT_LT(SineError(rig.ForecastOf("a")), kTrainedSineError);
}

TEST_F(StoreTest, ChangedSettingsKeepTheHistoryAndALowerLimitKeepsTheStreams) {
  {
    Rig rig(directory);
    for (const char* stream : {"a", "b"}) SendValues(rig.engine, stream, sine);
  }
  Rig rig(directory, {.max_streams = 1},
          [](auto /*stream*/) { return StreamSettings{.horizon = {.steps = 5}}; });
  EXPECT_EQ(SendValues(rig.engine, "c", sine), Admission::kTooManyStreams);
  for (const char* stream : {"a", "b"}) {
    EXPECT_EQ(rig.StatusOf(stream).history_steps, sine.size());
    EXPECT_EQ(rig.StatusOf(stream).horizon_steps, 5);
  }
}

// Random inputs, with stops and kills among them, beside an engine that is never interrupted.
TEST(StoreProperty, UnderLockstepARestoredStreamContinuesExactly) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    CollectingSink sink;
    Engine reference({.lockstep = true}, RidgeSettings, sink);
    auto directory = std::make_unique<ScratchDirectory>();
    auto rig = std::make_unique<Rig>(*directory);
    const std::array<std::string, 2> streams = {"counted", "timed"};
    std::array<size_t, 2> steps = {};

    for (int round = 0; round < 80; ++round) {
      const size_t which = random() % 2;
      std::vector<double> values(1 + random() % 40);
      std::vector<int64_t> times_ns;
      for (double& value : values) {
        const size_t step = steps[which] += random() % 100 == 0 ? 30 : 1;
        value =
            random() % 50 == 0 ? NAN : SineAt(step) + (random() % 100 == 0 ? 1e6 : 1e-4 * (random() % 100));
        if (which == 1) times_ns.push_back(static_cast<int64_t>(step * 1000 + random() % 100));
      }
      const Samples samples{values, times_ns, random() % 40 == 0};
      Send(reference, streams[which], samples);
      Send(rig->engine, streams[which], samples);
      ASSERT_EQ(rig->engine.Report(streams[which])->forecast, reference.Report(streams[which])->forecast);

      if (random() % 12 == 0) {
        rig.reset();
        rig = std::make_unique<Rig>(*directory);
      } else if (random() % 12 == 0) {
        std::unique_ptr<ScratchDirectory> copy;
        std::unique_ptr<Rig> restarted;
        ASSERT_TRUE(Eventually([&] {
          restarted.reset();
          copy = std::make_unique<ScratchDirectory>();
          CopyAsIfKilled(*directory, *copy);
          restarted = std::make_unique<Rig>(*copy);
          // One stream's checkpoint can be ahead of the other's journal.
          return std::ranges::all_of(streams, [&](const std::string& stream) {
            return restarted->StatusOf(stream).counters == rig->StatusOf(stream).counters;
          });
        }));
        rig = std::move(restarted);
        directory = std::move(copy);
      }
    }
  }
}

TEST_F(StoreTest, AFullDiskIsReportedWhileForecastingGoesOnAndNothingIsLostOnceItClears) {
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{0, usual.rlim_max};

  setrlimit(RLIMIT_FSIZE, &full);
  Rig rig(directory);
  SendValues(rig.engine, "a", sine);
  const bool reported = Eventually([&] { return rig.store.status().failed_commits >= 3; });
  const StoreStatus while_full = rig.store.status();
  SendValues(rig.engine, "a", sine);
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_TRUE(reported);
  EXPECT_NE(while_full.error, "");
  EXPECT_EQ(rig.sink.Of("a").forecasts.size(), 2);
  EXPECT_TRUE(Eventually([&] { return rig.store.status().error.empty() && rig.warnings().size() > 1; }));
  EXPECT_THAT(rig.warnings(), ElementsAre(HasSubstr("cannot save state"), HasSubstr("saved again")));
  EXPECT_TRUE(SurvivesAKill([](Rig& restarted) { return restarted.StatusOf("a").origin == 800; }));
}

TEST_F(StoreTest, SamplesThatAFullDiskKeptOutOfTheJournalAreSavedBeforeAStopIsSafe) {
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{0, usual.rlim_max};
  const std::vector<double> values = NoisySine(2'200'000);  // More than may wait in memory.
  {
    Rig rig(directory, {}, RidgeSettings, EngineClock::System(), {}, std::chrono::hours(1));
    setrlimit(RLIMIT_FSIZE, &full);
    SendValues(rig.engine, "a", values);
    const bool failed = Eventually([&] { return rig.store.status().failed_commits > 0; });
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_TRUE(failed);
    rig.engine.Stop();
    EXPECT_EQ(rig.store.Close([] { ADD_FAILURE() << "the journal alone does not make it safe"; }), "");
  }
  EXPECT_EQ(Rig(directory, {}).StatusOf("a").origin, values.size());
}

TEST_F(StoreTest, EachCommitReachesTheDisk) {
  // SQLite lets its system calls be replaced, but not fsync. So this wraps the VFS's own method.
  static std::atomic<uint64_t> syncs;
  static sqlite3_io_methods counting;
  static decltype(counting.xSync) real_sync;
  sqlite3_vfs& vfs = *sqlite3_vfs_find("unix-excl");
  static const auto real_open = vfs.xOpen;
  vfs.xOpen = [](sqlite3_vfs* self, const char* name, sqlite3_file* file, int flags, int* out_flags) {
    const int code = real_open(self, name, file, flags, out_flags);
    if (code != SQLITE_OK || (flags & SQLITE_OPEN_WAL) == 0) return code;
    counting = *std::exchange(file->pMethods, &counting);
    real_sync = std::exchange(counting.xSync,
                              [](sqlite3_file* log, int how) { return ++syncs, real_sync(log, how); });
    return code;
  };
  {
    Rig rig(directory);
    for (uint64_t commits = 0; commits < 10; commits = rig.store.status().commits) {
      SendValues(rig.engine, "a", std::span(sine).first(1));
      EXPECT_TRUE(Eventually([&] { return rig.store.status().commits > commits; }));
    }
    EXPECT_GE(syncs, 10);
  }
  vfs.xOpen = real_open;
}

TEST_F(StoreTest, TwoStoresCannotShareADirectory) {
  const Rig first(directory);
  EXPECT_THAT([&] { Rig{directory}; }, ThrowsMessage<StoreError>(HasSubstr("in use by another")));
}

TEST_F(StoreTest, CreatesAPrivateDirectoryOrSaysWhyNot) {
  const Store store({directory.path() / "x" / "y"}, {});
  EXPECT_EQ(std::filesystem::status(directory.path() / "x" / "y").permissions(),
            std::filesystem::perms::owner_all);
  WriteBytes(directory.path() / "file", "");
  EXPECT_THAT([&] { Store({directory.path() / "file" / "y"}, {}); },
              ThrowsMessage<StoreError>(HasSubstr("Not a directory")));
}

TEST_F(StoreTest, AnInterruptedRestoreChangesNothing) {
  SendValues(std::make_unique<Rig>(directory)->engine, "a", sine);
  const std::string before = ReadBytes(directory.database());
  {
    CollectingSink sink;
    Store store({directory.path()}, {});
    Engine engine({}, RidgeSettings, sink, &store);
    EXPECT_FALSE(store.Restore(engine, [] { return false; }));
  }
  EXPECT_EQ(ReadBytes(directory.database()), before);
}

}  // namespace
}  // namespace takens
