#include "engine/trainer.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include "unit/engine/support.h"

namespace takens {
namespace {

using Proceed = std::function<bool()>;

struct ScriptedJob : TrainingJob {
  JobCost cost() const override { return kind; }
  void Run(const Proceed& proceed) override { work(proceed); }

  JobCost kind = JobCost::kCheap;
  std::function<void(const Proceed&)> work;
};

class TrainerTest : public testing::Test {
 protected:
  static constexpr std::chrono::milliseconds kWork{5};

  // Logs "+name" when its job is taken, then "-name" when it is done, or "!name" if it was abandoned.
  void Ask(Trainer& trainer, JobCost cost, const std::string& name,
           const std::function<void(const Proceed&)>& work = Instant, double price = 1) {
    trainer.Enqueue({cost, price, [=, this] {
                       Log("+" + name);
                       const auto job = std::make_shared<ScriptedJob>();
                       job->kind = cost;
                       job->work = work;
                       return Trainer::Assignment{
                           job, [this] { return wanted.load(); },
                           [=, this](const auto& done) { Log((done ? "-" : "!") + name); }};
                     }});
  }

  Trainer MakeTrainer(double cores = 1, bool must_yield = false) {
    return {cores, clock, [=] { return must_yield; }};
  }

  std::function<void(const Proceed&)> Slices(int count) {
    return [=, this](const Proceed& proceed) {
      for (int slice = 0; slice < count; ++slice) {
        clock.UseProcessor(kWork);
        proceed();
      }
    };
  }

  void Log(const std::string& entry) {
    const std::lock_guard lock(mutex_);
    log_ += entry + " ";
  }
  std::string log() {
    const std::lock_guard lock(mutex_);
    return log_;
  }
  bool Logs(const std::string& entry) {
    return Eventually([&] { return log().find(entry + " ") != std::string::npos; });
  }

  static void Instant(const Proceed& /*proceed*/) {}

  ManualClock clock;
  // Its slices end, but use no processor time.
  const std::function<void(const Proceed&)> endless = [this](const Proceed& proceed) {
    for (; proceed(); std::this_thread::yield()) clock.Advance(kWork);
  };
  std::atomic<bool> wanted = true;

 private:
  std::mutex mutex_;
  std::string log_;
};

TEST_F(TrainerTest, CheapJobsGoFirstAndEachSnapshotWaitsForItsTurn) {
  Trainer trainer = MakeTrainer();
  Ask(trainer, JobCost::kCheap, "a", [&](const Proceed&) {
    Ask(trainer, JobCost::kCostly, "B");
    Ask(trainer, JobCost::kCheap, "c");
    Ask(trainer, JobCost::kCostly, "D");
    Ask(trainer, JobCost::kCheap, "e");
  });
  ASSERT_TRUE(Logs("-D"));
  EXPECT_EQ(log(), "+a -a +c -c +e -e +B -B +D -D ");
}

TEST_F(TrainerTest, ACheapJobInterruptsACostlyOneAndStopAbandonsIt) {
  Trainer trainer = MakeTrainer();
  Ask(trainer, JobCost::kCostly, "A", endless);
  ASSERT_TRUE(Logs("+A"));
  Ask(trainer, JobCost::kCostly, "B");
  Ask(trainer, JobCost::kCheap, "c");
  ASSERT_TRUE(Logs("-c"));
  trainer.Stop();
  EXPECT_EQ(log(), "+A +c -c !A ");
}

TEST_F(TrainerTest, AJobThatIsNoLongerWantedEnds) {
  Trainer trainer = MakeTrainer();
  Ask(trainer, JobCost::kCostly, "A", endless);
  wanted = false;
  EXPECT_TRUE(Logs("!A"));
}

TEST_F(TrainerTest, EndlessCheapJobsLeaveACostlyOneAnEighthOfTheTime) {
  std::function<void(const Proceed&)> cheap;
  Trainer trainer = MakeTrainer();
  cheap = [&](const Proceed&) {
    clock.UseProcessor(kWork);
    Ask(trainer, JobCost::kCheap, "a", cheap);
  };
  EngineClock::Duration elapsed{};
  Ask(trainer, JobCost::kCheap, "first", [&](const Proceed&) {
    Ask(trainer, JobCost::kCheap, "a", cheap);
    Ask(trainer, JobCost::kCostly, "B", [&](const Proceed& proceed) {
      const EngineClock::TimePoint start = clock.Now();
      Slices(3)(proceed);
      elapsed = clock.Now() - start;
    });
  });
  EXPECT_TRUE(Logs("-B"));
  trainer.Stop();
  EXPECT_EQ(elapsed, 8 * 3 * kWork);
}

TEST_F(TrainerTest, FirstModelsGoFirstAndThenTheLowestPrices) {
  Trainer trainer = MakeTrainer();
  Ask(trainer, JobCost::kCheap, "a", [&](const Proceed&) {
    Ask(trainer, JobCost::kCostly, "DEAR", Instant, 50);
    Ask(trainer, JobCost::kCostly, "BARGAIN", Instant, 2);
    Ask(trainer, JobCost::kCheap, "refit", Instant, 5);
    Ask(trainer, JobCost::kCheap, "first", Instant, 0);
  });
  ASSERT_TRUE(Logs("-DEAR"));
  EXPECT_EQ(log(), "+a -a +first -first +refit -refit +BARGAIN -BARGAIN +DEAR -DEAR ");
}

TEST_F(TrainerTest, EndlessBargainsDoNotStarveADearJob) {
  std::function<void(const Proceed&)> bargain;
  std::atomic<int> bargains = 0;
  Trainer trainer = MakeTrainer();
  bargain = [&](const Proceed&) {
    if (bargains++ == 0)
      Ask(trainer, JobCost::kCostly, "DEAR", [&](const Proceed&) { EXPECT_EQ(bargains, 20); }, 19.5);
    if (bargains < 100) Ask(trainer, JobCost::kCostly, "A", bargain, 1);
  };
  Ask(trainer, JobCost::kCostly, "A", bargain, 1);
  EXPECT_TRUE(Logs("-DEAR"));
  trainer.Stop();
}

TEST_F(TrainerTest, YieldsMostOfItsBudgetWhenAskedAndCountsThatOnce) {
  Trainer trainer = MakeTrainer(1, /*must_yield=*/true);
  Ask(trainer, JobCost::kCheap, "a", Slices(5));
  ASSERT_TRUE(Logs("-a"));

  EngineCounters counters;
  trainer.AddCounts(counters);
  EXPECT_EQ(clock.UnixTime(), 8 * 5 * kWork);
  EXPECT_EQ(counters.training_yields, 1);
}

TEST_F(TrainerTest, KeepsToItsBudgetAtALowPriority) {
  const int own_niceness = getpriority(PRIO_PROCESS, gettid());
  Trainer trainer = MakeTrainer(0.25);
  Ask(trainer, JobCost::kCostly, "A", [&](const Proceed& proceed) {
    EXPECT_EQ(getpriority(PRIO_PROCESS, gettid()), std::min(own_niceness + 10, 19));
    Slices(10)(proceed);
  });
  ASSERT_TRUE(Logs("-A"));

  EngineCounters counters;
  trainer.AddCounts(counters);
  EXPECT_EQ(counters.training_ms, 10 * kWork.count());
  EXPECT_EQ(clock.UnixTime(), 4 * 10 * kWork);
}

TEST(SystemClock, AStopEndsASleep) {
  const std::jthread sleeper(
      [](const std::stop_token& stop) { EngineClock::System().Sleep(std::chrono::hours(24), stop); });
}

}  // namespace
}  // namespace takens
