#include "service/stop_deadline.h"

#include <fmt/core.h>
#include <poll.h>
#include <pthread.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "text/printable.h"

namespace takens {
namespace {

constexpr std::chrono::milliseconds kTimeToStop{1500};  // The kernel may need the rest of 2 s to free memory.
constexpr std::chrono::milliseconds kTimeAfterRelease{200};  // For the last output to leave.

// Leaves the signal pending.
void AwaitStopSignalOr(int descriptor) {
  sigset_t stops;
  sigemptyset(&stops);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&stops, signal);
  const int signals = signalfd(-1, &stops, SFD_CLOEXEC);
  std::array<pollfd, 2> either = {{{.fd = signals, .events = POLLIN}, {.fd = descriptor, .events = POLLIN}}};
  while (poll(either.data(), either.size(), -1) < 0) {
  }
  close(signals);
}

}  // namespace

StopDeadline::StopDeadline() : thread_([this] { Run(); }) {}

StopDeadline::~StopDeadline() {
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  changed_.notify_one();
  Start();
  thread_.join();
}

void StopDeadline::Hold() {
  const std::lock_guard lock(mutex_);
  released_at_.reset();
}

void StopDeadline::Release(std::string failure) {
  const std::lock_guard lock(mutex_);
  released_at_ = released_at_.value_or(Clock::now());
  failure_ = std::move(failure);
  changed_.notify_one();
}

void StopDeadline::Run() {
  pthread_setname_np(pthread_self(), "takens-deadline");
  AwaitStopSignalOr(wakeup_.descriptor());
  const Clock::time_point deadline = Clock::now() + kTimeToStop;
  std::unique_lock lock(mutex_);
  do {
    changed_.wait(lock, [this] { return ending_ || released_at_; });
    if (ending_) return;
    const Clock::time_point end = std::max(deadline, *released_at_ + kTimeAfterRelease);
    if (changed_.wait_until(lock, end, [this] { return ending_; })) return;
  } while (!released_at_);
  if (!failure_.empty()) fmt::print(stderr, "takensd: {}\n", Printable(failure_));
  std::_Exit(failure_.empty() ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace takens
