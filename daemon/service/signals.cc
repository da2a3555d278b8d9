#include "service/signals.h"

#include <pthread.h>

namespace takens {

Signals::Signals() {
  // A closed log and a file-size limit become errors of the write in question.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigemptyset(&set_);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&set_, signal);
  pthread_sigmask(SIG_BLOCK, &set_, nullptr);
}

Signals::Request Signals::Wait(std::chrono::microseconds timeout) const {
  const timespec wait{.tv_sec = timeout.count() / 1'000'000, .tv_nsec = timeout.count() % 1'000'000 * 1000};
  const int signal = sigtimedwait(&set_, nullptr, &wait);
  return signal < 0 ? Request::kNone : signal == SIGHUP ? Request::kReload : Request::kStop;
}

bool Signals::StopPending() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGTERM) == 1 || sigismember(&pending, SIGINT) == 1;
}

}  // namespace takens
