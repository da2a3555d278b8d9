#include "kafka/partition.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>

namespace takens {
namespace {

constexpr std::chrono::seconds kCommitInterval{2};
constexpr std::chrono::milliseconds kLeastRetryPause{500};
constexpr std::chrono::milliseconds kLongestRetryPause{16'000};

}  // namespace

Partition::Partition(int number, PartitionServices& services)
    : number_(number),
      services_(services),
      cancellation_([this] {
        const std::scoped_lock lock(mutex_);
        return deadline_ && (!serving_ || Clock::now() >= *deadline_);
      }),
      thread_([this] { Run(); }) {}

void Partition::Release(Clock::duration time) {
  const std::scoped_lock lock(mutex_);
  if (!deadline_) deadline_ = Clock::now() + time;
  released_.notify_all();
}

void Partition::Run() {
  pthread_setname_np(pthread_self(), "kafka-partition");
  std::chrono::milliseconds pause = kLeastRetryPause;
  do {
    const Clock::time_point start = Clock::now();
    try {
      Serve();
    } catch (const Cancelled&) {
      return;  // Its next owner replays what was not saved.
    } catch (const TopicMismatch& mismatch) {
      services_.fail(fmt::format("partition {}: {}", number_, mismatch.what()));
    } catch (const NewerState& newer) {
      services_.fail(
          fmt::format("partition {}: cannot use its state: {}; upgrade this worker", number_, newer.what()));
    } catch (const std::exception& error) {
      ++services_.failed_commits;
      SetProblem(error.what());
      services_.Log(number_, LogLevel::kWarning,
                    fmt::format("starting over from its saved state: {}", error.what()));
    }
    serving_ = false;
    pause = Clock::now() - start > kLongestRetryPause ? kLeastRetryPause
                                                      : std::min(2 * pause, kLongestRetryPause);
  } while (Sleep(pause));
}

void Partition::Serve() {
  Tenure tenure(number_, services_, cancellation_);
  tenure.Restore();
  serving_ = true;
  while (Sleep(kCommitInterval)) {
    tenure.Save(/*everything=*/false);
    SetProblem({});
  }
  tenure.HandOver();
}

bool Partition::Sleep(Clock::duration time) {
  std::unique_lock lock(mutex_);
  return !released_.wait_for(lock, time, [this] { return deadline_.has_value(); });
}

void Partition::SetProblem(const std::string& problem) {
  const std::scoped_lock lock(mutex_);
  problem_ = problem;
}

std::string Partition::problem() const {
  const std::scoped_lock lock(mutex_);
  return problem_;
}

}  // namespace takens
