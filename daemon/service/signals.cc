#include "service/signals.h"

#include <pthread.h>
#include <unistd.h>

#include <string_view>
#include <tuple>

namespace takens {
namespace {

// Saved state is mapped into memory while it is restored.
void ExitForUnreadableFile(int /*signal*/) {
  constexpr std::string_view kCause =
      "takensd: the disk failed to read the saved state, or the program itself\n";
  std::ignore = write(STDERR_FILENO, kCause.data(), kCause.size());
  _exit(1);
}

}  // namespace

Signals::Signals() {
  // A closed log and a file-size limit become errors of the write in question.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, ExitForUnreadableFile);
  sigemptyset(&set_);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&set_, signal);
  pthread_sigmask(SIG_BLOCK, &set_, nullptr);
}

Signals::Request Signals::Wait(std::chrono::microseconds timeout) const {
  const timespec wait{.tv_sec = timeout.count() / 1'000'000, .tv_nsec = timeout.count() % 1'000'000 * 1000};
  const int signal = sigtimedwait(&set_, nullptr, &wait);
  return signal < 0 ? Request::kNone : signal == SIGHUP ? Request::kReload : Request::kStop;
}

void Signals::AskToStop() { kill(getpid(), SIGTERM); }

bool Signals::StopPending() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGTERM) == 1 || sigismember(&pending, SIGINT) == 1;
}

}  // namespace takens
