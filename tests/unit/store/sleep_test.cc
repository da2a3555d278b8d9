#include <gmock/gmock.h>
#include <sqlite3.h>
#include <unistd.h>

#include "unit/store/rig.h"

namespace takens {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// While it exists, SQLite's reads or writes fail with the error that is set.
class FaultyDisk {
 public:
  FaultyDisk() {
    for (const char* call : {"pread", "pread64"}) Replace(call, Read);
    for (const char* call : {"pwrite", "pwrite64"}) Replace(call, Write);
  }
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  ~FaultyDisk() { vfs_->xSetSystemCall(vfs_, nullptr, nullptr); }

  static inline std::atomic<int> read_error = 0;
  static inline std::atomic<int> write_error = 0;

 private:
  static ssize_t Read(int file, void* data, size_t size, off_t offset) {
    errno = read_error;
    return errno != 0 ? -1 : pread(file, data, size, offset);
  }
  static ssize_t Write(int file, const void* data, size_t size, off_t offset) {
    errno = write_error;
    return errno != 0 ? -1 : pwrite(file, data, size, offset);
  }
  template <class Function>
  void Replace(const char* call, Function* function) {
    vfs_->xSetSystemCall(vfs_, call, reinterpret_cast<sqlite3_syscall_ptr>(function));
  }

  sqlite3_vfs* vfs_ = sqlite3_vfs_find("unix-excl");
};

class SleepTest : public testing::Test {
 protected:
  void Start(const EngineOptions& options = {.lockstep = true},
             const SettingsForName& settings = RidgeSettings) {
    rig.reset();
    rig = std::make_unique<Rig>(directory, options, settings, clock, memory);
    Pass(0s);
  }

  Engine& engine() { return rig->engine; }
  int64_t Now() const { return clock.UnixTime().count(); }
  Admission Hear(const std::string& stream, size_t count = 400) {
    return Send(engine(), stream, {.values = std::span(sine).first(count), .arrival_ns = Now()});
  }

  // As the daemon lets time pass.
  void Pass(std::chrono::seconds time) {
    for (const int64_t end = Now() + std::chrono::nanoseconds(time).count();; clock.Advance(1s)) {
      engine().Tick(Now());
      engine().Drain(kPatience);
      engine().Tend(memory);
      engine().Drain(kPatience);
      if (Now() >= end) return;
    }
  }

  bool Sleeps(const std::string& stream) { return engine().Report(stream).value().asleep; }
  void Forget(const std::string& stream) {
    engine().Submit({.kind = InputKind::kForget, .stream = stream, .samples = {.reset = true}});
    engine().Drain(kPatience);
  }

  // Sets the least limit, to within a stream, at which so many are admitted.
  void LimitMemoryTo(size_t streams) {
    for (size_t bytes = 16 << 20;; bytes += 16 << 10) {
      memory = {.limit_bytes = bytes, .stated_bytes = bytes};
      Capacity capacity({.lockstep = true}, 0);
      capacity.SetMemory(memory);
      std::deque<StreamEntry> entries;
      while (capacity.RoomFor(Footprint(RidgeSettings())) == Admission::kAccepted) {
        entries.emplace_back("", 0).footprint = Footprint(RidgeSettings());
        capacity.Count(entries.back());
      }
      if (entries.size() >= streams) return;
    }
  }

  const std::vector<double> sine = NoisySine(400);
  FaultyDisk disk;
  ScratchDirectory directory;
  ManualClock clock;
  MemoryState memory;
  std::unique_ptr<Rig> rig;
};

TEST_F(SleepTest, ASilentStreamSleepsWithItsReportAndWakesAsIfItNeverHad) {
  CollectingSink sink;
  Engine reference({.lockstep = true}, RidgeSettings, sink);
  Start();
  for (const bool restart : {true, false}) {
    SendValues(reference, "a", sine);
    Hear("a");
    EXPECT_EQ(rig->sink.Of("a").forecasts.back(), sink.Of("a").forecasts.back());
    Pass(59s);
    EXPECT_FALSE(Sleeps("a"));
    Pass(5min);
    if (restart) Start();
    EXPECT_TRUE(Sleeps("a"));
    EXPECT_EQ(engine().counters().sleeping_streams, 1);
    EXPECT_EQ(engine().ReportAll().size(), 1);
    EXPECT_EQ(rig->ForecastOf("a"), sink.Of("a").forecasts.back());
    EXPECT_EQ(engine().Report("a", 10)->history.values, reference.Report("a", 10)->history.values);
    EXPECT_TRUE(Sleeps("a"));
  }
  SendValues(reference, "a", sine);
  Hear("a");
  EXPECT_FALSE(Sleeps("a"));
  EXPECT_EQ(rig->sink.Of("a").forecasts.back(), sink.Of("a").forecasts.back());
  EXPECT_THAT(rig->sink.Of("a").losses, IsEmpty());
}

TEST_F(SleepTest, ASleeperGoesStaleOnTimeAndItsEventEndsWhenItWakesOrIsForgotten) {
  Start({.max_streams = 2});
  const auto stale_events = [&](const char* stream) {
    std::vector<bool> ended;
    for (const Event& event : rig->sink.Of(stream).events) {
      if (event.kind == EventKind::kStale) ended.push_back(event.ended);
    }
    return ended;
  };
  for (const char* stream : {"woken", "forgotten"}) {
    Hear(stream);
    ASSERT_TRUE(FinishesTraining(engine(), stream));
  }
  Pass(6s);
  for (const char* stream : {"c", "d"}) {
    ASSERT_EQ(Hear(stream), Admission::kAccepted);
    ASSERT_TRUE(FinishesTraining(engine(), stream));
  }
  ASSERT_TRUE(Sleeps("woken") && Sleeps("forgotten"));
  EXPECT_THAT(stale_events("woken"), IsEmpty());

  Pass(10min);
  ASSERT_TRUE(Sleeps("woken") && Sleeps("forgotten"));
  EXPECT_EQ(rig->StatusOf("woken").state, StreamState::kStale);
  EXPECT_THAT(stale_events("woken"), ElementsAre(false));
  Hear("woken");
  Forget("forgotten");
  EXPECT_THAT(stale_events("woken"), ElementsAre(false, true));
  EXPECT_THAT(stale_events("forgotten"), ElementsAre(false, true));
}

TEST_F(SleepTest, ShortLivedNamesCannotLockASensorOutAndAKnownOneIsNeverRefused) {
  Start({.lockstep = true, .max_streams = 2});
  for (int i = 0; i < 20; ++i) {
    Pass(6s);
    ASSERT_EQ(Hear(std::to_string(i)), Admission::kAccepted);
  }
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(Hear(std::to_string(i)), Admission::kAccepted);
    EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, 800);
  }
  EXPECT_EQ(Hear("new"), Admission::kTooManyStreams);
  EXPECT_EQ(engine().counters().evicted_streams, 0);
}

TEST_F(SleepTest, AHeldStreamNeverSleepsAndWakesWhenItBecomesOne) {
  const auto holding = [](std::string_view only) {
    return [only](std::string_view stream) {
      StreamSettings settings = RidgeSettings();
      settings.hold = only.empty() || stream == only;
      return settings;
    };
  };
  Start({.lockstep = true}, holding("held"));
  for (const char* stream : {"held", "plain"}) Hear(stream);
  Pass(5min);
  EXPECT_FALSE(Sleeps("held"));
  EXPECT_TRUE(Sleeps("plain"));
  engine().Reconfigure(holding(""));
  Pass(5min);
  EXPECT_FALSE(Sleeps("plain"));
}

TEST_F(SleepTest, ASleeperShowsNewSettingsButAMistakenOneCostsItNothing) {
  Start();
  Hear("a");
  Pass(2min);
  const Forecast before = rig->ForecastOf("a");
  Start({.lockstep = true},
        [](auto /*stream*/) { return StreamSettings{.horizon = {.steps = 2}, .history = {.steps = 20}}; });
  EXPECT_TRUE(Sleeps("a"));
  EXPECT_EQ(rig->StatusOf("a").horizon_steps, 2);

  Start();
  EXPECT_EQ(rig->ForecastOf("a"), before);
  engine().Reconfigure([](auto /*stream*/) { return StreamSettings{.horizon = {.steps = 3}}; });
  Hear("a", 1);
  EXPECT_EQ(rig->sink.Of("a").forecasts.back().prediction.values.size(), 3);
}

TEST_F(SleepTest, AStartWithLimitsFarTooLowCostsNoReading) {
  const std::array<size_t, 3> counts = {1, 20, 400};
  Start();
  for (int i = 0; i < 30; ++i) Hear(std::to_string(i), counts[i % 3]);

  Start({.lockstep = true, .max_streams = 1, .max_dormant = 1});
  for (int i = 0; i < 30; ++i) {
    Pass(6s);
    Hear("new" + std::to_string(i), 1);
  }
  memory = {.limit_bytes = 1 << 20, .stated_bytes = 1 << 20};
  Start();
  EXPECT_EQ(Hear("another"), Admission::kNoMemory);
  EXPECT_TRUE(engine().counters().short_of_memory);
  for (int i = 0; i < 30; ++i) EXPECT_EQ(Hear(std::to_string(i), 1), Admission::kAccepted);
  EXPECT_GE(engine().counters().sleeping_streams, 29);
  Pass(1min);

  memory = {};
  Start();
  for (int i = 0; i < 30; ++i) EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, counts[i % 3] + 1);
}

TEST_F(SleepTest, MemoryIsReservedForWhatAStreamGrowsTo) {
  LimitMemoryTo(5);
  Start();
  for (int i = 0; i < 5; ++i) EXPECT_EQ(Hear(std::to_string(i), 100), Admission::kAccepted);
  EXPECT_FALSE(engine().counters().short_of_memory);
  EXPECT_EQ(Hear("late"), Admission::kNoMemory);
  EXPECT_TRUE(engine().counters().short_of_memory);
  for (int second = 0; second < 3; ++second) {
    for (int i = 0; i < 5; ++i) Hear(std::to_string(i));
    Pass(1s);
  }
  EXPECT_EQ(engine().counters().sleeping_streams, 0);

  Forget("0");
  Forget("1");
  EXPECT_EQ(Hear("late"), Admission::kAccepted);
  Pass(10min);
  EXPECT_FALSE(engine().counters().short_of_memory);
}

TEST_F(SleepTest, MemoryThatSomethingElseHasTakenRefusesNewStreamsAndSendsIdleOnesToSleep) {
  Start();
  Hear("idle");
  memory = {.used_bytes = 1 << 30, .limit_bytes = 1 << 30, .stated_bytes = 1 << 30};
  Pass(6s);
  EXPECT_TRUE(Sleeps("idle"));
  EXPECT_EQ(Hear("new"), Admission::kNoMemory);
  memory.used_bytes /= 2;
  Pass(1s);
  EXPECT_EQ(Hear("new"), Admission::kAccepted);
}

TEST_F(SleepTest, OnlyALastingShortageMakesAMistakenSettingFinalAndNeverASleepers) {
  const auto mistaken = [](std::string_view /*stream*/) {
    StreamSettings settings = RidgeSettings();
    settings.history = {.steps = 256};
    return settings;
  };
  const auto keep_busy = [&](int seconds) {
    for (int i = 0; i < seconds; ++i) {
      Hear("busy", 1);
      Pass(1s);
    }
  };
  Start();
  for (const char* stream : {"busy", "idle"}) Hear(stream);
  Start({.lockstep = true}, mistaken);

  memory = {.limit_bytes = 1 << 30, .stated_bytes = 1};  // All is reserved, and nothing is used.
  keep_busy(40);
  for (const size_t used_bytes : {1 << 30, 0, 1 << 30}) {
    memory.used_bytes = used_bytes;
    keep_busy(20);
  }
  EXPECT_TRUE(Sleeps("idle"));
  EXPECT_THAT(rig->sink.Of("busy").losses, IsEmpty());
  keep_busy(60);
  EXPECT_THAT(rig->sink.Of("busy").losses, ElementsAre(HasSubstr("final")));

  memory = {};
  Start();
  EXPECT_EQ(rig->StatusOf("busy").history_steps, 256);
  EXPECT_EQ(rig->StatusOf("idle").history_steps, 400);
}

TEST_F(SleepTest, TheStreamsThatItDeletesAreNamedOnceUnlessTheyComeBack) {
  Start({.lockstep = true, .forget_after_ns = std::chrono::nanoseconds(5min).count()});
  for (const char* stream : {"gone", "back"}) Hear(stream);
  Pass(4min);
  EXPECT_TRUE(Sleeps("gone") && engine().Has("gone"));
  EXPECT_THAT(engine().TakeDeleted(), IsEmpty());
  Pass(2min);
  Hear("back");
  EXPECT_FALSE(engine().Has("gone"));
  EXPECT_THAT(engine().TakeDeleted(), ElementsAre("gone"));
  EXPECT_THAT(engine().TakeDeleted(), IsEmpty());
}

TEST_F(SleepTest, OnlyNewNamesDisplaceSleepersAndThoseWithLeastToLoseGoFirst) {
  Start({.lockstep = true, .max_streams = 3, .max_dormant = 3});
  Hear("valued");
  Pass(2min);
  for (int i = 0; i < 20; ++i) {
    Hear("brief" + std::to_string(i), 10);
    Pass(2min);
  }
  const EngineCounters counters = engine().counters();
  EXPECT_EQ(counters.streams, 4);
  EXPECT_EQ(counters.evicted_streams, 17);
  EXPECT_EQ(engine().TakeDeleted().size(), 17);
  EXPECT_THAT(rig->sink.Of("brief0").losses, ElementsAre(HasSubstr("gave way")));
  Pass(10min);
  Start();
  EXPECT_EQ(engine().counters().streams, 4);
  EXPECT_EQ(rig->StatusOf("valued").origin, 400);
}

TEST_F(SleepTest, AForgottenNameLeavesTheListAndItsSequenceStillRises) {
  Start();
  for (const char* stream : {"asleep", "awake"}) {
    Pass(2min);
    for (int i = 0; i < 3; ++i) Hear(stream);
  }
  ASSERT_TRUE(Sleeps("asleep"));
  for (const char* stream : {"asleep", "awake"}) Forget(stream);
  EXPECT_THAT(engine().ReportAll(), IsEmpty());
  EXPECT_TRUE(Eventually([&] {
    const ScratchDirectory killed;
    CopyAsIfKilled(directory, killed);
    return Rig(killed).engine.counters().streams == 0;
  }));

  Start();
  EXPECT_THAT(engine().ReportAll(), IsEmpty());
  for (const char* stream : {"asleep", "awake"}) Hear(stream, 5);
  Start();
  for (const char* stream : {"asleep", "awake"}) {
    EXPECT_EQ(rig->StatusOf(stream).origin, 5);
    EXPECT_EQ(rig->StatusOf(stream).sequence, 4);
  }
}

TEST_F(SleepTest, ForgetAfterCountsOnlySilenceWhileADaemonRunsWithThatSetting) {
  const auto after = [](std::chrono::nanoseconds time) {
    return EngineOptions{.lockstep = true, .forget_after_ns = time.count()};
  };
  Start(after(1h));
  for (const char* stream : {"gone", "live"}) Hear(stream);
  Pass(20min);

  Start(after(10min));
  Pass(6min);
  Hear("live");
  clock.Advance(24h * 30);
  Start(after(10min));
  Pass(3min);
  EXPECT_EQ(engine().counters().streams, 2);
  Pass(2min);
  EXPECT_FALSE(engine().Report("gone"));
  EXPECT_THAT(rig->sink.Of("gone").losses, ElementsAre(HasSubstr("--forget-after")));
  EXPECT_EQ(engine().counters().forgotten_streams, 1);

  clock.Advance(24h);  // As when the machine is suspended.
  Pass(1s);
  EXPECT_EQ(rig->StatusOf("live").origin, 800);
}

TEST_F(SleepTest, DamageToASleeperIsCountedAndItsSequenceGoesOn) {
  Start();
  Hear("a");
  Pass(2min);
  Start();
  ASSERT_TRUE(Sleeps("a"));
  Database database(directory.database());
  database.Execute("UPDATE streams SET series = zeroblob(100)");
  Hear("a");
  EXPECT_EQ(engine().counters().damaged_streams, 1);
  EXPECT_EQ(rig->StatusOf("a").origin, 400);
  EXPECT_EQ(rig->StatusOf("a").sequence, 2);
}

TEST_F(SleepTest, InputWaitsForASleeperThatCannotBeReadAndOthersGoOn) {
  const std::vector<double> long_input = NoisySine(3000);
  for (const int error : {EIO, ENOMEM}) {
    const std::string stream = std::to_string(error);
    Start();
    Hear(stream);
    Pass(2min);
    Start({});
    ASSERT_TRUE(Sleeps(stream));

    FaultyDisk::read_error = error;
    engine().Submit({.stream = stream, .samples = {long_input}});
    engine().Submit({.stream = stream, .samples = {sine}});
    engine().Submit({.stream = "beside" + stream, .samples = {sine}});
    engine().Flush();
    EXPECT_TRUE(Eventually([&] { return rig->StatusOf("beside" + stream).origin == 400; }));
    EXPECT_TRUE(Eventually([&] { return !rig->sink.Of(stream).losses.empty(); }));
    EXPECT_TRUE(Sleeps(stream));
    FaultyDisk::read_error = 0;

    ASSERT_TRUE(engine().Drain(kPatience));
    EXPECT_EQ(rig->StatusOf(stream).origin, 3800);
    EXPECT_EQ(engine().counters().damaged_streams, 0);
    EXPECT_THAT(rig->sink.Of(stream).losses, ElementsAre(HasSubstr("waits")));
  }
}

TEST_F(SleepTest, AStopWhileASleeperCannotBeReadKeepsItAndItsInput) {
  Start();
  Hear("a");
  Pass(2min);
  Start();
  FaultyDisk::read_error = EIO;
  engine().Submit({.stream = "a", .samples = {sine}});
  engine().Flush();
  EXPECT_TRUE(Eventually([&] { return !rig->sink.Of("a").losses.empty(); }));
  engine().Stop();
  FaultyDisk::read_error = 0;
  Start();
  EXPECT_EQ(rig->StatusOf("a").origin, 800);
}

TEST_F(SleepTest, WakingLooksUpNoPath) {
  const ScratchDirectory elsewhere;
  Start();
  Hear("a");
  Pass(2min);
  rig->store.BeginBackup();  // Has it written.
  std::filesystem::rename(directory.path(), elsewhere.path());
  Hear("a");
  EXPECT_EQ(rig->StatusOf("a").origin, 800);
  std::filesystem::rename(elsewhere.path(), directory.path());
}

TEST_F(SleepTest, NoMoreStreamsSleepOnceManyWaitForAFullDisk) {
  Start({.lockstep = true, .max_streams = 1}, [](auto /*stream*/) {
    StreamSettings settings = RidgeSettings();
    settings.history = {.steps = 50'000};
    return settings;
  });
  const std::vector<double> values = NoisySine(50'000);
  const auto admit = [&](int name) {
    Pass(6s);
    return SendValues(engine(), std::to_string(name), values) == Admission::kAccepted;
  };
  ASSERT_TRUE(admit(0));
  rig->store.BeginBackup();
  FaultyDisk::write_error = ENOSPC;
  int admitted = 1;
  while (admitted < 50 && admit(admitted)) ++admitted;
  FaultyDisk::write_error = 0;
  EXPECT_LT(admitted, 50);
  EXPECT_TRUE(Eventually([&] { return admit(admitted); }));
  Start();
  for (int i = 0; i <= admitted; ++i) EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, values.size());
}

TEST_F(SleepTest, MoreSensorsThanRoomKeepEveryReading) {
  Start({.lockstep = true, .max_streams = 20});
  for (int i = 0; i < 30; ++i) ASSERT_EQ(Hear(std::to_string(i), 1), Admission::kAccepted);
  for (const bool restart : {false, true}) {
    if (restart) Start();
    EXPECT_EQ(std::ranges::count(engine().ReportAll(), true, &StreamReport::asleep), 10);
  }
  for (int i = 0; i < 30; ++i) {
    Hear(std::to_string(i), 1);
    EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, 2);
    EXPECT_FALSE(Sleeps(std::to_string(i)));
  }
}

TEST_F(SleepTest, AFloodOfNamesStaysBoundedAndDisplacesOnlyItsOwn) {
  Start({.lockstep = true, .max_streams = 10, .max_dormant = 100});
  Hear("valued", 20);
  Pass(1h);
  for (int i = 0; i < 2000; ++i) ASSERT_EQ(Hear(std::to_string(i), 1), Admission::kAccepted);
  const EngineCounters counters = engine().counters();
  EXPECT_LT(counters.streams, 400);
  EXPECT_EQ(counters.streams + counters.evicted_streams, 2001);
  EXPECT_EQ(rig->StatusOf("valued").origin, 20);
}

TEST_F(SleepTest, RefusedNamesDisplaceNoSleeper) {
  Start();
  for (int i = 0; i < 5; ++i) Hear(std::to_string(i));
  Pass(2min);
  memory = {.limit_bytes = 1 << 20, .stated_bytes = 1 << 20};
  Start();
  Pass(61min);
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(Hear("new"), Admission::kNoMemory);
    Pass(1s);
  }
  EXPECT_EQ(engine().counters().streams, 5);
}

TEST_F(SleepTest, ANewForgetAfterSparesSavedStreamsForAnHour) {
  const auto settings = [](std::string_view stream) {
    StreamSettings result = RidgeSettings();
    result.hold = stream == "held";
    return result;
  };
  Start({.lockstep = true}, settings);
  for (const char* stream : {"saved", "heard again", "held"}) Hear(stream);
  Start({.lockstep = true, .forget_after_ns = std::chrono::nanoseconds(3s).count()}, settings);
  for (const char* stream : {"heard again", "new", "held"}) Hear(stream);
  Pass(5s);
  EXPECT_FALSE(engine().Has("heard again") || engine().Has("new") || engine().Has("held"));
  Pass(59min);
  EXPECT_TRUE(engine().Has("saved"));
  Pass(2min);
  EXPECT_FALSE(engine().Has("saved"));
}

TEST_F(SleepTest, AStandbyCountsTowardsTheMemory) {
  const auto reserved_at = [&](int64_t horizon) {
    Start({.lockstep = true}, [horizon](std::string_view) {
      StreamSettings settings = RidgeSettings();
      settings.horizon = {horizon};
      return settings;
    });
    Hear("a");
    Pass(2s);
    return engine().counters().memory_reserved_bytes;
  };
  const auto alone = reserved_at(8);
  reserved_at(9);
  EXPECT_GT(reserved_at(8), alone);
}

TEST_F(SleepTest, TheFirstStreamIsAdmittedAndStaysAwakeUnderAnyLimit) {
  memory = {.limit_bytes = 1 << 20, .stated_bytes = 1 << 20};
  Start();
  EXPECT_EQ(Hear("first"), Admission::kAccepted);
  Pass(2s);
  EXPECT_FALSE(Sleeps("first"));
  EXPECT_EQ(Hear("second"), Admission::kNoMemory);
  EXPECT_GT(engine().counters().memory_needed_bytes, engine().counters().memory_share_bytes);
}

TEST_F(SleepTest, AVeryLongHistoryIsReservedAtOnceOnlyIfItsStreamCannotSleep) {
  memory = {.limit_bytes = 1 << 30, .stated_bytes = 1 << 30};
  Start({.lockstep = true}, [](std::string_view stream) {
    StreamSettings settings = RidgeSettings();
    settings.history = {.steps = 10'000'000};
    settings.hold = stream == "held";
    return settings;
  });
  for (int i = 0; i < 10; ++i) EXPECT_EQ(Hear(std::to_string(i)), Admission::kAccepted);
  Pass(1s);
  EXPECT_FALSE(engine().counters().short_of_memory);
  EXPECT_EQ(Hear("held"), Admission::kNoMemory);
}

// Every wake sends another stream to the disk, while the store writes and the trainer trains.
TEST_F(SleepTest, LiveStreamsThatDoNotFitTakeTurnsAndLoseNothing) {
  Start();
  for (int i = 0; i < 12; ++i) Hear(std::to_string(i));
  LimitMemoryTo(1);
  Start({.threads = 3});
  for (size_t step = 0; step < 300; ++step) {
    for (int i = 0; i < 12; ++i)
      engine().Submit({.stream = std::to_string(i), .samples = {{&sine[step], 1}}});
    engine().Flush();
  }
  ASSERT_TRUE(engine().Drain(kPatience));
  EXPECT_GT(engine().counters().sleeping_streams, 0);
  EXPECT_EQ(engine().counters().damaged_streams, 0);
  Start();
  for (int i = 0; i < 12; ++i) EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, 700);
}

}  // namespace
}  // namespace takens
