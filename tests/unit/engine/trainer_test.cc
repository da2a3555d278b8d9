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

void UseSomeProcessorTime() {
  for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 200;) {
  }
}

class TrainerTest : public testing::Test {
 protected:
  // Logs "+name" when its job is taken, then "-name" when it is done, or "!name" if it was abandoned.
  struct Request : TrainingRequest {
    std::unique_ptr<TrainingJob> Take() override {
      test->Log("+" + name);
      return std::make_unique<ScriptedJob>(job);
    }
    bool StillWanted() const override { return test->wanted; }
    void Finish(std::unique_ptr<TrainingJob> done) override { test->Log((done ? "-" : "!") + name); }

    TrainerTest* test = nullptr;
    std::string name;
    ScriptedJob job;
  };

  void Ask(
      Trainer& trainer, JobCost cost, const std::string& name,
      const std::function<void(const Proceed&)>& work = [](const Proceed&) {}, double price = 1) {
    auto request = std::make_unique<Request>();
    request->test = this;
    request->name = name;
    request->job.kind = cost;
    request->job.work = work;
    trainer.Request(cost, price, std::move(request));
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
  static void Endless(const Proceed& proceed) {
    while (proceed()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  std::atomic<bool> wanted = true;

 private:
  std::mutex mutex_;
  std::string log_;
};

TEST_F(TrainerTest, CheapJobsGoFirstAndEachSnapshotWaitsForItsTurn) {
  Trainer trainer(1);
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
  Trainer trainer(1);
  Ask(trainer, JobCost::kCostly, "A", Endless);
  ASSERT_TRUE(Logs("+A"));
  Ask(trainer, JobCost::kCostly, "B");
  Ask(trainer, JobCost::kCheap, "c");
  ASSERT_TRUE(Logs("-c"));
  trainer.Stop();
  EXPECT_EQ(log(), "+A +c -c !A ");
}

TEST_F(TrainerTest, AJobThatIsNoLongerWantedEnds) {
  Trainer trainer(1);
  Ask(trainer, JobCost::kCostly, "A", Endless);
  wanted = false;
  EXPECT_TRUE(Logs("!A"));
}

TEST_F(TrainerTest, EndlessCheapJobsDoNotStarveACostlyOne) {
  std::function<void(const Proceed&)> cheap;
  Trainer trainer(1);
  cheap = [&](const Proceed&) {
    UseSomeProcessorTime();
    Ask(trainer, JobCost::kCheap, "a", cheap);
  };
  Ask(trainer, JobCost::kCheap, "a", cheap);
  Ask(trainer, JobCost::kCostly, "B", [](const Proceed& proceed) {
    for (int slice = 0; slice < 3 && proceed(); ++slice) UseSomeProcessorTime();
  });
  EXPECT_TRUE(Logs("-B"));
  EXPECT_THAT(log(), testing::HasSubstr("+B +a"));
}

TEST_F(TrainerTest, FirstModelsGoFirstAndThenTheLowestPrices) {
  Trainer trainer(1);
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
  Trainer trainer(1);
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
  const auto start = std::chrono::steady_clock::now();
  Trainer trainer(1, [] { return true; });
  Ask(trainer, JobCost::kCheap, "a", [&](const Proceed& proceed) {
    for (int slice = 0; slice < 5 && proceed(); ++slice) UseSomeProcessorTime();
    proceed();
  });
  ASSERT_TRUE(Logs("-a"));

  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  EngineCounters counters;
  trainer.AddCounts(counters);
  EXPECT_LE(counters.training_ms, 0.14 * elapsed.count());
  EXPECT_EQ(counters.training_yields, 1);
}

TEST_F(TrainerTest, KeepsToItsBudgetAtALowPriority) {
  const int own_niceness = getpriority(PRIO_PROCESS, gettid());
  const auto start = std::chrono::steady_clock::now();
  Trainer trainer(0.25);
  Ask(trainer, JobCost::kCostly, "A", [&](const Proceed& proceed) {
    EXPECT_EQ(getpriority(PRIO_PROCESS, gettid()), std::min(own_niceness + 10, 19));
    for (int slice = 0; slice < 10; ++slice) {
      UseSomeProcessorTime();
      proceed();
    }
  });
  ASSERT_TRUE(Logs("-A"));

  // A slow machine only makes this more true.
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  EngineCounters counters;
  trainer.AddCounts(counters);
  EXPECT_GT(counters.training_ms, 0);
  EXPECT_LE(counters.training_ms, 0.26 * elapsed.count());
}

}  // namespace
}  // namespace takens
