#include <gtest/gtest.h>

#include "service/memory_gauge.h"
#include "service/resource_problems.h"
#include "service/thread_plan.h"
#include "takens/v1/takens.pb.h"
#include "unit/store/rig.h"

namespace takens {
namespace {

class CgroupTest : public testing::Test {
 protected:
  void Write(const std::string& path, const std::string& text) {
    std::filesystem::create_directories((root.path() / path).parent_path());
    WriteBytes(root.path() / path, text + "\n");
  }

  ScratchDirectory root;
  Cgroup cgroup{root.path()};
};

TEST_F(CgroupTest, TheTightestLimitOfAGroupAndItsAncestorsHolds) {
  Write("proc/self/cgroup", "0::/system.slice/takensd.service");
  Write("sys/fs/cgroup/system.slice/takensd.service/memory.max", "max");
  Write("sys/fs/cgroup/system.slice/takensd.service/cpu.max", "max 100000");
  Write("sys/fs/cgroup/user.slice/memory.max", "1");
  EXPECT_FALSE(cgroup.MemoryBytes() || cgroup.Cores());

  Write("sys/fs/cgroup/system.slice/memory.max", "3000");
  Write("sys/fs/cgroup/system.slice/cpu.max", "75000 50000");
  EXPECT_EQ(cgroup.MemoryBytes(), 3000);
  EXPECT_EQ(cgroup.Cores(), 1.5);
  Write("sys/fs/cgroup/system.slice/takensd.service/memory.high", "2000");
  EXPECT_EQ(cgroup.MemoryBytes(), 2000);
}

TEST_F(CgroupTest, InVersionOneAContainersGroupIsTheRootOfTheMount) {
  Write("proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/1f\n2:cpu,cpuacct:/a\n0::/");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096");
  Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  Write("sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "50000");
  Write("sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "100000");
  EXPECT_EQ(cgroup.MemoryBytes(), 4096);
  EXPECT_EQ(cgroup.Cores(), 0.5);
}

TEST_F(CgroupTest, TheMemoryLimitIsMostOfTheGroupsAndNeverAllOfIt) {
  Write("sys/fs/cgroup/memory.max", "100000000");
  EXPECT_EQ(MemoryGauge({}, cgroup).Read().limit_bytes, 85'000'000);
  EXPECT_EQ(MemoryGauge(90'000'000, cgroup).Read().limit_bytes, 90'000'000);
  const MemoryState beyond = MemoryGauge(900'000'000, cgroup).Read();
  EXPECT_EQ(beyond.limit_bytes, 95'000'000);
  EXPECT_EQ(beyond.stated_bytes, 900'000'000);
  EXPECT_GT(beyond.used_bytes, 1'000'000);
}

TEST(ThreadPlanTest, FollowsTheCoresTheQuotaAndTheMemory) {
  const auto plan = [](int cores, std::optional<double> quota, size_t memory_mib = 65536) {
    const ThreadPlan made = PlanThreads(cores, quota, memory_mib << 20);
    return std::pair(made.threads, made.training_cores);
  };
  EXPECT_EQ(plan(1, {}), std::pair(1, 1.0));
  EXPECT_EQ(plan(64, {}), std::pair(8, 63.0));
  EXPECT_EQ(plan(4, 16), std::pair(4, 3.0));
  EXPECT_EQ(plan(64, 2.5), std::pair(3, 1.5));
  EXPECT_EQ(plan(64, 0.5), std::pair(1, 0.25));
  EXPECT_EQ(plan(64, {}, 256), std::pair(8, 2.0));
}

TEST(ResourceProblemsTest, DamageIsShownForADayAfterItIsFound) {
  ResourceProblems problems;
  const auto shown = [&](uint64_t later_streams, int hours) {
    v1::DaemonStatus status;
    problems.Describe({.damaged_streams = later_streams}, {.records = 2, .streams = 2}, status,
                      ResourceProblems::Clock::time_point(std::chrono::hours(hours)));
    EXPECT_EQ(status.counters().at("damaged_streams"), 2 + later_streams);
    return status.problems_size();
  };
  EXPECT_EQ(shown(0, 1), 1);
  EXPECT_EQ(shown(0, 24), 1);
  EXPECT_EQ(shown(0, 25), 0);
  EXPECT_EQ(shown(1, 26), 1);
}

}  // namespace
}  // namespace takens
